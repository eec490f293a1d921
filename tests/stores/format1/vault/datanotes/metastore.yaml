# Metastore (Datanotes): catalogs, schemas, tables, columns, views.
id: 01a2d48d-8bb7-7067-b650-4a694cc13531
config:
  history: true
catalogs:
  main:
    schemas:
      public:
        tables:
          film:
            options:
              filename: "{title}"
              archive: _archive
            columns:
              - name: id
                type: string
                required: true
                unique: true
                identity: uuid
                dense: true
                description: The row's UUIDv7. It is set when the row is made, and never changes
              - name: title
                type: string
                required: true
                unique: true
              - name: stars
                type: integer
