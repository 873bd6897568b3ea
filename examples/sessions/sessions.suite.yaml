suite: Dynamic separation of duty
model: sessions.model.yaml
setup:
  - { call: CreateSession, with: { user: Bob, session: s1 } }
  - { call: Activate, with: { session: s1, role: Auditor } }
scenarios:
  - scenario: an auditor cannot also be a cashier
    steps:
      - { call: Activate, with: { session: s1, role: Cashier }, expect: Deny }
      - { call: CheckAccess, with: { session: s1, permission: open-till } }
      - assert: "!allowed"
  - scenario: the head cashier opens the till once the audit is over
    steps:
      - { call: Deactivate, with: { session: s1, role: Auditor } }
      - { call: Activate, with: { session: s1, role: HeadCashier } }
      - { call: CheckAccess, with: { session: s1, permission: open-till } }
      - assert: allowed
  - scenario: the head cashier's role gets round the rule
    violates: DSD_RH
    steps:
      - { call: Activate, with: { session: s1, role: HeadCashier } }
