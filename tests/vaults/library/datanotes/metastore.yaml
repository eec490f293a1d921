# My library. Every comment here must survive.
id: 01a13107-c91b-74e3-87fd-f98c5335518d
config:
  history: true   # on purpose

bases:
  work:
    columns:
      - {name: year, type: integer}
      - {name: by, type: link, ref: author}  # who wrote it

catalogs:
  main:
    schemas:
      public:
        tables:
          # People first.
          author:
            options:
              filename: "{name}"
            columns:
              - {name: id, type: string, unique: true, identity: uuid, required: true, dense: true}
              - {name: name, type: string, required: true}
              - {name: kind, type: enum, values: [novelist, editor]}  # no poets yet
              - {name: edited, type: list, items: link, ref: book, inverse: editor}

          book:
            bases: [work]
            options:
              filename: "{title}"   # as on the spine
              archive: _archive
            row_template: "# {title}\n"
            columns:
              - {name: id, type: string, unique: true, identity: uuid, required: true, dense: true}
              - name: title
                type: string   # not a number, even 1984
                required: true
              - {name: kind, type: enum, values: [anthology, novel]}
              - {name: rating, type: integer, min: 1, max: 5}
              - {name: pages, type: string}
              - {name: label, type: string, generated: "{title} ({year})"}
              - {name: editor, type: link, ref: author, ref_where: {kind: editor}}
              - name: mentor
                type: link
                ref: author
                ref_by: {column: kind, map: {anthology: editor, novel: null}}
            constraints:
              by_a_novelist: {by.kind: novelist}  # editors only edit
              rated: {or: [{rating: {exists: false}}, {rating: {gte: 2}}]}
            constraint_hints:
              rated: Give {rating} at least 2

          paper:
            bases: [work]
            columns:
              - {name: id, type: string, unique: true, identity: uuid, required: true, dense: true}
              - {name: topic, type: string}
        views:
          best:
            query: {table: book, columns: [title, rating, by.name], where: {rating: {gte: 4}}, order_by: -rating}
            labels: {rating: Stars}
          top:
            query: {table: best, columns: [title], order_by: [-rating, title], limit: 1}
          output:
            query:
              table: author
              join: {table: book, on: {name: by}}
              group_by: [name]
              aggregates: {rating: "max:book.rating"}
              order_by: -rating
