id: 01900000-0000-7000-8000-00000000f11e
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
            columns:
              - {name: id, type: string, required: true, unique: true, identity: uuid}
              - {name: title, type: string, required: true}
              - {name: rating, type: integer}
