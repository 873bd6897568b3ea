# A ticket reservation service, after the example in M. Felderer and others,
# "Concepts for Model-based Requirements Testing of Service Oriented Systems".
model: Tickets
policy: tickets.xml
actors: [Customer, Clerk]
types:
  Event: { name: string, date: date, price: double }
  Reservation: { event: string, number: int, cost: double, status: [reserved, cancelled] }
state:
  customers: []
  seats: { opera: 120, jazz: 120 }
define:
  events:
    Event:e_1: { name: opera, date: 2009-02-17, price: 27.00 }
    Event:e_2: { name: jazz, date: 2009-06-05, price: 56.25 }
  cost(event, number): $event.price * number
operations:
  Login:
    actors: Customer
    in: { username: string, password: string }
    out: { cId: int }
    returns: { cId: $size(customers) }
    effect: { customers: "$customers + [username]" }
  ReserveTickets:
    actors: Customer
    in: { cust: int, event: Event, number: int }
    out: { reservation: Reservation }
    pre:
      - event.date >= '2000-01-01'
      - event.date <= '2009-12-31'
      - number > 0 && number < 100
      - seats[event.name] - number >= 0
    authorize: { role: $actor, action-id: reserve, number: $number }
    returns:
      reservation: { event: $event.name, number: $number, cost: "$cost(event, number)", status: reserved }
    effect:
      seats[event.name]: $seats[event.name] - number
    post: reservation.status == 'reserved'
  Cancel:
    in: { reservation: Reservation }
    authorize: { role: $actor, action-id: cancel }
    effect:
      seats[reservation.event]: $seats[reservation.event] + reservation.number
invariants:
  NotOverbooked: seats.all(event, seats[event] >= 0)
