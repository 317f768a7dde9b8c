# Needs the roles `legal` and `finance`, and at least two people in `signatory`.
processDefId: contract
name: Contract countersign
description: >-
  Get a contract signed. Legal and Finance review it side by side, then two signatories sign.
title: "{{ subject }} with {{ counterparty }}"
variables:
  type: object
  required: [subject, counterparty, value, startsOn, document]
  properties:
    subject: {type: string, title: Contract, description: Such as “Office lease”., maxLength: 80}
    counterparty: {type: string, title: Other party, maxLength: 80}
    value:
      type: number
      title: Value
      description: Over the whole term, without tax.
      x-currency: USD
      minimum: 0
      multipleOf: 0.01
    startsOn: {type: string, format: date, title: Starts on}
    months:
      type: integer
      title: Term in months
      description: Leave it empty if there is no end date.
      minimum: 1
    renews: {type: boolean, title: Renews automatically, default: false}
    document: {type: string, format: attachment, title: Draft}
    note: {type: string, format: textarea, title: Note, maxLength: 2000}
swimLanes:
  - {swimLaneId: legal, name: Legal, assignee: {role: legal}}
  - {swimLaneId: finance, name: Finance, assignee: {role: finance}}
  - {swimLaneId: signatories, name: Signatories, assignee: {role: signatory}}
activities:
  - {activityId: start, activityType: START, name: Draft, splitMode: AND_SPLIT}
  - activityId: legal
    name: Legal review
    activityType: HUMAN
    humanMode: APPROVAL
    swimLaneId: legal
    config:
      operations: [RETURN, WITHDRAW, DELEGATE_H2H, ADD_SIGNER]
      due: {within: P3D, remindAfter: P2D, escalateAfter: P2D}
  - activityId: finance
    name: Finance review
    activityType: HUMAN
    humanMode: APPROVAL
    swimLaneId: finance
    config:
      distinctFrom: [legal]
      operations: [RETURN, WITHDRAW, DELEGATE_H2H, ADD_SIGNER]
      due: {within: P3D, remindAfter: P2D, escalateAfter: P2D}
  - activityId: sign
    name: Signing
    activityType: HUMAN
    humanMode: APPROVAL
    swimLaneId: signatories
    joinMode: AND_JOIN
    config:
      signing: {quorum: 2}
      operations: [RETURN]
      due: {within: P3D, remindAfter: P2D}
  - {activityId: end, activityType: END, name: Signed, config: {copyTo: {role: legal}}}
# Sending back to the draft is the rework: both reviews then start again.
transitions:
  - {sourceId: start, targetId: legal, name: To Legal}
  - {sourceId: start, targetId: finance, name: To Finance}
  - {sourceId: legal, targetId: sign, name: Terms accepted}
  - {sourceId: finance, targetId: sign, name: Figures accepted}
  - {sourceId: sign, targetId: end, name: Two have signed}
