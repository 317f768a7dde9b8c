processDefId: purchase
name: Purchase request
description: Buy something for work. Your manager approves it, and Finance too above USD 1,000.
title: "{{ item }}"
variables:
  type: object
  required: [item, amount, category]
  properties:
    item: {type: string, title: Item, description: What do you need?, maxLength: 120}
    amount:
      type: number
      title: Amount
      description: The total, with tax.
      x-currency: USD
      exclusiveMinimum: 0
      multipleOf: 0.01
    category: {type: string, title: Category, enum: [Equipment, Software, Services, Office]}
    neededBy: {type: string, format: date, title: Needed by}
    urgent: {type: boolean, title: Urgent, default: false}
    reason: {type: string, format: textarea, title: Reason, maxLength: 2000}
    order: {type: string, title: Order number, readOnly: true}
activities:
  - {activityId: start, activityType: START, name: Request}
  - activityId: manager
    name: Manager approval
    activityType: HUMAN
    humanMode: APPROVAL
    config: {assignee: {manager: 1}, operations: [RETURN]}
  - activityId: finance
    name: Finance approval
    activityType: HUMAN
    humanMode: APPROVAL
    config: {assignee: {role: finance}, operations: [RETURN], distinctFrom: [manager]}
  - activityId: order
    name: Place the order
    activityType: TASK
    taskMode: SERVICE
    config:
      http:
        method: POST
        url: http://127.0.0.1:$ordering_port/orders
        json: {item: "{{ item }}", amount: "{{ amount }}"}
      outputs: {order: output.body.number}
  - {activityId: end, activityType: END, config: {outputs: {order: order}}}
transitions:
  - {sourceId: start, targetId: manager}
  - {sourceId: manager, targetId: finance, condition: amount > 1000}
  - {sourceId: manager, targetId: order, default: true}
  - {sourceId: finance, targetId: order}
  - {sourceId: order, targetId: end}
