# Needs the role `hr`.
processDefId: leave
name: Leave request
description: >-
  Take time off. Your manager approves it, and HR too if it is not annual leave or is over 10 days.
title: "{{ kind }}, {{ days }} {{ 'day' if days <= 1 else 'days' }}"
variables:
  type: object
  required: [kind, firstDay, lastDay, days]
  properties:
    kind:
      type: string
      title: Kind of leave
      enum: [Annual leave, Parental leave, Study leave, Unpaid leave]
      default: Annual leave
    firstDay: {type: string, format: date, title: First day}
    lastDay: {type: string, format: date, title: Last day}
    days:
      type: number
      title: Working days
      description: Leave out weekends and holidays. Half days count as 0.5.
      minimum: 0.5
      maximum: 260
      multipleOf: 0.5
    cover: {type: string, format: person, title: Covered by}
    note: {type: string, format: textarea, title: Note, maxLength: 2000}
swimLanes:
  - {swimLaneId: hr, name: HR, assignee: {role: hr}}
activities:
  - {activityId: start, activityType: START, name: Request}
  - {activityId: check, activityType: TASK, name: Check the dates, splitMode: XOR_SPLIT}
  - activityId: correct
    name: Correct the dates to fit the number of days
    activityType: HUMAN
    humanMode: FORM
    config:
      assignee: {requester: true}
      form: {edit: [firstDay, lastDay, days]}
  - activityId: manager
    name: Manager approval
    activityType: HUMAN
    humanMode: APPROVAL
    config:
      assignee: {manager: 1}
      operations: [RETURN, WITHDRAW, DELEGATE_H2H]
      due: {within: P2D, remindAfter: P1D, escalateAfter: P2D}
  - activityId: hr
    name: HR approval
    activityType: HUMAN
    humanMode: APPROVAL
    swimLaneId: hr
    config:
      distinctFrom: [manager]
      operations: [RETURN, DELEGATE_H2H]
      due: {within: P3D, remindAfter: P2D}
  - {activityId: end, activityType: END, name: Leave granted, config: {copyTo: {role: hr}}}
transitions:
  - {sourceId: start, targetId: check, name: Submitted}
  - sourceId: check
    targetId: correct
    name: More days than dates
    condition: days > daysBetween(firstDay, lastDay) + 1
  - {sourceId: check, targetId: manager, name: The dates fit, default: true}
  - {sourceId: correct, targetId: check, name: Corrected, transitionType: BACKWARD}
  - sourceId: manager
    targetId: hr
    name: Special or long leave
    condition: kind != "Annual leave" or days > 10
  - {sourceId: manager, targetId: end, name: Annual leave up to 10 days, default: true}
  - {sourceId: hr, targetId: end, name: Approved}
