processDefId: persistence-layer-subflow
name: Read a table
description: Turns CREATE TABLE statements or a spreadsheet into the schema of a process's data.
classification: architect
roundType: first
workMode: architect
activities:
  - *start
  - <<: *skill
    activityId: table
    name: Read the columns
    skillId: studio.table
    config: {inputs: {message: message, file: "default(file, null)"}}
  - *endOfPart
transitions:
  - {sourceId: start, targetId: table}
  - {sourceId: table, targetId: end}
