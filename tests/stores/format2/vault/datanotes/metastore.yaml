# The tables of this vault and their rules. You may edit this file by hand.
id: 01a2d62d-e12a-7551-b4e6-1bc93b924f0a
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
