processDefId: dbfirst-build
name: Build from a table
description: Makes a form and its approval from CREATE TABLE statements or a spreadsheet.
classification: architect
roundType: first
workMode: architect
activities:
  - *start
  - *begin
  - {activityId: data, name: Read the table, activityType: SUBPROCESS, config: {processDefId: persistence-layer-subflow}}
  - *approval
  - *integrate
  - *end
transitions:
  - {sourceId: start, targetId: open}
  - {sourceId: open, targetId: end, <<: *failed}
  - {sourceId: open, targetId: data, default: true}
  - {sourceId: data, targetId: end, <<: *failed}
  - {sourceId: data, targetId: approval, default: true}
  - {sourceId: approval, targetId: integrate}
  - {sourceId: integrate, targetId: end}
