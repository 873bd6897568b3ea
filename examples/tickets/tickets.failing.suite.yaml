# Fails on its first row: this model charges for four tickets at most.
suite: Ticket reservation, with a faulty price
model:
  model: Capped tickets
  extends: tickets.model.yaml
  define:
    cost(event, number): "$event.price * (number > 4 ? 4 : number)"
scenarios:
  - scenario: tickets cost their price each
    table: costs.csv
    steps:
      - { call: ReserveTickets, with: { cust: 0, event: "$events[e]", number: $n }, into: r }
      - assert: r.cost == result
