# Needs the role `finance`.
processDefId: expense
name: Expense claim
description: Get back what you spent. Your manager approves it, then Finance checks it and pays you.
title: "{{ purpose }}"
variables:
  type: object
  required: [purpose, expenses, receipts]
  properties:
    purpose: {type: string, title: Purpose, maxLength: 120}
    total: {type: number, title: Total, x-currency: USD, x-sum: expenses.amount}
    expenses:
      type: array
      title: Expenses
      minItems: 1
      maxItems: 100
      items:
        type: object
        required: [date, kind, what, amount]
        properties:
          date: {type: string, format: date, title: Date}
          kind: {type: string, title: Kind, enum: [Travel, Lodging, Meals, Training, Other]}
          what: {type: string, title: Description, maxLength: 200}
          amount:
            {type: number, title: Amount, x-currency: USD, exclusiveMinimum: 0, multipleOf: 0.01}
    receipts:
      type: array
      title: Receipts
      description: A clear photo is enough.
      minItems: 1
      maxItems: 20
      items: {type: string, format: attachment}
    note: {type: string, format: textarea, title: Note, maxLength: 2000}
swimLanes:
  - {swimLaneId: finance, name: Finance, assignee: {role: finance}}
activities:
  - {activityId: start, activityType: START, name: Claim}
  - activityId: manager
    name: Manager approval
    activityType: HUMAN
    humanMode: APPROVAL
    config:
      assignee: {manager: 1}
      operations: [RETURN, WITHDRAW, DELEGATE_H2H]
      due: {within: P2D, remindAfter: P1D, escalateAfter: P2D}
  - activityId: finance
    name: Receipt check
    activityType: HUMAN
    humanMode: APPROVAL
    swimLaneId: finance
    config:
      distinctFrom: [manager]
      operations: [RETURN, WITHDRAW, DELEGATE_H2H]
      due: {within: P3D, remindAfter: P2D, escalateAfter: P2D}
  - activityId: pay
    name: Pay the claim
    activityType: HUMAN
    humanMode: CONFIRM
    swimLaneId: finance
    config:
      operations: [RETURN, DELEGATE_H2H]
      due: {within: P5D, remindAfter: P4D}
  - {activityId: end, activityType: END, name: Paid, config: {outputs: {paid: total}}}
transitions:
  - {sourceId: start, targetId: manager, name: Submitted}
  - {sourceId: manager, targetId: finance, name: Approved}
  - {sourceId: finance, targetId: pay, name: Receipts in order}
  - {sourceId: pay, targetId: end, name: Payment made}
