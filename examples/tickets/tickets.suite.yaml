suite: Ticket reservation
model: tickets.model.yaml
coverage: [all-actors, all-services, all-services-all-actors]
setup:
  - { call: Login, with: { username: Ken, password: xyz } }
stories:
  reserve:
    in: [event, number]
    steps:
      - { call: ReserveTickets, with: { cust: $cId, event: "$events[event]", number: $number }, into: r }
scenarios:
  - scenario: tickets cost their price each
    table: costs.csv
    steps:
      - { story: reserve, with: { event: $e, number: $n } }
      - assert:
          - pass: r.cost == result
          - fail: r.cost != result
  - scenario: the policy permits what the preconditions allow, up to their limits
    boundaries:
      of: ReserveTickets
      from: { cust: $cId, event: "$events['Event:e_1']", number: 5 }
    steps:
      - if: valid
        then: { call: ReserveTickets, with: { cust: $cust, event: $event, number: $number } }
        else: { call: ReserveTickets, with: { cust: $cust, event: $event, number: $number }, expect: Rejected }
  - scenario: a cancellation gives the seats back
    each: { who: [Customer, Clerk] }
    steps:
      - { story: reserve, with: { event: "Event:e_2", number: 4 } }
      - { call: Cancel, as: $who, with: { reservation: $r }, effect: { seats.jazz: 120 } }
    post: seats == before.seats
  - scenario: of two large orders at once, one gets its seats
    let:
      opera: $events['Event:e_1']
    steps:
      - parallel:
          - - { call: ReserveTickets, with: { cust: $cId, event: $opera, number: 70 }, expect: Permit or Rejected }
          - - { call: ReserveTickets, with: { cust: $cId, event: $opera, number: 60 }, expect: Permit or Rejected }
    post: seats.opera in [50, 60]
