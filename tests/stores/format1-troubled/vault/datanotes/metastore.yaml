# The tables of this vault and their rules. You may edit this file by hand.
id: 01a2d623-2b75-778c-baa9-fda339d010a7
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
              - name: rating
                type: integer
