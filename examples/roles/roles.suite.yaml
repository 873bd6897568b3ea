suite: Roles
model: roles.model.yaml
in_sequence: true
order: [Create, Assign, Access]
halt_on_first_error: true
coverage: all-services-all-actors
cases:
  - case: Create
    in_sequence: true
    scenarios:
      - scenario: roles
        pre: juniors == {}
        steps:
          - { call: CreateRole, with: { role: Analyst } }
          - { call: CreateRole, with: { role: JuniorAnalyst } }
          - { call: AddJunior, with: { senior: Analyst, junior: JuniorAnalyst } }
        post:
          - set(juniors) == ['Analyst', 'JuniorAnalyst']
          - juniors.Analyst == ['JuniorAnalyst']
      - scenario: a hierarchy has no cycle
        violates: acyclic
        call: AddJunior
        with: { senior: JuniorAnalyst, junior: Analyst }
      - scenario: permissions
        pre: permissions == {}
        steps:
          - { call: CreatePermission, with: { name: Read_Report, operation: read, object: report } }
          - { call: CreatePermission, with: { name: Write_Report, operation: write, object: report } }
          - { call: CreatePermission, with: { name: Edit_Report, operation: edit, object: report } }
          - { result: size(permissions), equals: 3 }
  - case: Assign
    in_sequence: true
    scenarios:
      - scenario: permissions to a role
        pre: granted.JuniorAnalyst == []
        steps:
          - { call: Grant, with: { role: JuniorAnalyst, permission: Read_Report } }
          - { call: Grant, with: { role: JuniorAnalyst, permission: Edit_Report } }
        post: granted.JuniorAnalyst == ['Read_Report', 'Edit_Report']
      - scenario: roles to Sarah
        pre: assigned == {}
        steps:
          - { call: CreateRole, with: { role: Trader } }
          - { call: CreateSubject, with: { subject: Sarah } }
          - { call: Assign, as: Administrator, with: { subject: Sarah, role: Analyst } }
          - { call: Assign, as: Subject, with: { subject: Sarah, role: Trader }, expect: Deny }
          - { call: Assign, as: Administrator, with: { subject: Sarah, role: Trader } }
        post: assigned.Sarah == ['Analyst', 'Trader']
  - case: Access
    scenarios:
      - scenario: Sarah has her junior role's permissions, and no other
        table:
          - { id: read, permission: Read_Report, answer: Permit }
          - { id: edit, permission: Edit_Report, answer: Permit }
          - { id: write, permission: Write_Report, answer: Deny }
        call: Access
        with: { subject: Sarah, permission: $permission }
        expect: $answer
