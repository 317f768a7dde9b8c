# Needs the role `finance`, and a connection `purchasing` whose POST /orders answers {"number": …}.
processDefId: purchase
name: Purchase request
description: Buy something for work. Your manager approves it, and Finance too above USD 1,000.
title: "{{ purpose }}"
variables:
  type: object
  required: [purpose, category, supplier, items]
  properties:
    purpose: {type: string, title: Purchase, description: In a few words., maxLength: 120}
    total: {type: number, title: Total, x-currency: USD, x-sum: items.amount}
    category: {type: string, title: Category, enum: [Equipment, Software, Services, Office]}
    supplier: {type: string, title: Supplier, maxLength: 120}
    items:
      type: array
      title: Items
      minItems: 1
      maxItems: 50
      items:
        type: object
        required: [what, quantity, price]
        properties:
          what: {type: string, title: Item, maxLength: 200}
          quantity: {type: integer, title: Quantity, minimum: 1, default: 1}
          price: {type: number, title: Unit price, x-currency: USD, minimum: 0, multipleOf: 0.01}
          amount: {type: number, title: Amount, x-currency: USD, x-product: [quantity, price]}
    quote:
      type: string
      format: attachment
      title: Quote
      description: Finance will want one above USD 1,000.
    neededBy: {type: string, format: date, title: Needed by}
    reason: {type: string, format: textarea, title: Reason, maxLength: 2000}
    order: {type: string, title: Order number, readOnly: true}
swimLanes:
  - {swimLaneId: finance, name: Finance, assignee: {role: finance}}
activities:
  - {activityId: start, activityType: START, name: Request}
  - activityId: manager
    name: Manager approval
    activityType: HUMAN
    humanMode: APPROVAL
    config:
      assignee: {manager: 1}
      operations: [RETURN, WITHDRAW, DELEGATE_H2H, ADD_SIGNER]
      due: {within: P2D, remindAfter: P1D, escalateAfter: P2D}
  - activityId: finance
    name: Finance approval
    activityType: HUMAN
    humanMode: APPROVAL
    swimLaneId: finance
    config:
      distinctFrom: [manager]
      operations: [RETURN, DELEGATE_H2H, ADD_SIGNER]
      due: {within: P2D, remindAfter: P1D, escalateAfter: P2D}
  - activityId: order
    name: Place the order
    activityType: TASK
    taskMode: SERVICE
    config:
      http:
        connection: purchasing
        method: POST
        url: /orders
        json: {supplier: "{{ supplier }}", items: "{{ items }}", total: "{{ total }}"}
      retryDelay: PT1M
      outputs: {order: output.body.number}
  - {activityId: end, activityType: END, name: Ordered, config: {outputs: {order: order}}}
transitions:
  - {sourceId: start, targetId: manager, name: Submitted}
  - {sourceId: manager, targetId: finance, name: "Above USD 1,000", condition: total > 1000}
  - {sourceId: manager, targetId: order, name: "Up to USD 1,000", default: true}
  - {sourceId: finance, targetId: order, name: Approved}
  - {sourceId: order, targetId: end, name: Order placed}
