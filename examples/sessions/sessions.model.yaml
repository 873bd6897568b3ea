# One person may be both cashier and auditor, but never in the same session.
model: Sessions
extends: rbac
policy: sessions.xml
state:
  roles: [Cashier, HeadCashier, Auditor]
  assigned: { Alice: [], Bob: [HeadCashier, Auditor] }
  granted: { Cashier: [open-till], HeadCashier: [refund], Auditor: [approve-till] }
  inherits: { HeadCashier: [Cashier] }
  activates: { HeadCashier: [Cashier] }
  dsd:
    - roles: [Cashier, Auditor]
operations:
  Activate:
    authorize:
      action-id: activate
      new-role: $role
      active-role: $sessions[session].active
