# A furniture workshop, laid out as the original engine writes it.
id: 01a13107-c91b-74e3-87fd-f98c53355100
config:
  history: true
  timezone: Europe/Rome
bases:
  tracked:
    columns:
      - name: created
        type: datetime
        identity: created
catalogs:
  main:
    schemas:
      public:
        tables:
          wood:
            options:
              filename: "{name}"
            columns:
              - {name: id, type: string, required: true, unique: true, dense: true, identity: uuid}
              - {name: name, type: string, required: true, unique: true}
          area:
            options:
              filename: "{name}"
            columns:
              - {name: id, type: string, required: true, unique: true, dense: true, identity: uuid}
              - {name: name, type: string, identity: filename, unique: true}
              - {name: level, type: enum, values: [site, room, shelf]}
              - name: parent
                type: link
                ref: self
                hierarchy: true
                ref_by: {column: level, levels: [site, room, shelf]}
          project:
            options:
              filename: "{title}"
              archive: _archive
            columns:
              - {name: id, type: string, required: true, unique: true, dense: true, identity: uuid}
              - {name: title, type: string, required: true, unique: true}
              - {name: state, type: enum, values: [open, closed], default: open}
              - {name: woods, type: list, items: string, vocabulary: main.public.wood}
              - {name: jobs, type: list, items: link, ref: main.public.job}
              - {name: needs, type: list, items: link, ref: self, acyclic: true}
          job:
            bases: [tracked]
            fields:
              cssclass: job
            row_template: |
              # {title}

              For {project}, on {day:DD/MM}.
            options:
              filename: "{title}"
              partition: "{day:YYYY-MM}"
              archive: _archive
            columns:
              - {name: id, type: string, required: true, unique: true, dense: true, identity: uuid}
              - {name: title, type: string, required: true}
              - {name: label, type: string, generated: "{title} ({project})"}
              - {name: day, type: date, required: true, default: "{today}"}
              - {name: starts, type: datetime}
              - {name: hours, type: number, min: 0.5, max: 8, step: 0.25}
              - {name: done, type: boolean, dense: true}
              - name: project
                type: link
                ref: main.public.project
                inverse: jobs
                ref_where: {state: open}
