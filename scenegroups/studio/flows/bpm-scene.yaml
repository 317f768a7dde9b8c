processDefId: bpm-scene
name: Build a process
description: Makes a new draft process from a description. The usual way to build one.
classification: architect,business
roundType: first
workMode: architect
activities: [*start, *begin, *write, *quality, *integrate, *end]
transitions:
  - {sourceId: start, targetId: open}
  - {sourceId: open, targetId: end, <<: *failed}
  - {sourceId: open, targetId: write, default: true}
  - {sourceId: write, targetId: end, <<: *failed}
  - {sourceId: write, targetId: quality, default: true}
  - {sourceId: quality, targetId: integrate}
  - {sourceId: integrate, targetId: end}
