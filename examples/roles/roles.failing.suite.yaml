# Fails: this model forgets that a role inherits its juniors' permissions.
suite: Roles without inheritance
model:
  model: Flat roles
  extends: roles.model.yaml
  state:
    juniors: { Analyst: [JuniorAnalyst], JuniorAnalyst: [] }
    permissions: { Read_Report: { operation: read, object: report } }
    granted: { Analyst: [], JuniorAnalyst: [Read_Report] }
    assigned: { Sarah: [Analyst] }
  define:
    held(subject): $assigned[subject].map(role, granted[role]).flatten()
scenarios:
  - scenario: Sarah has her junior role's permissions
    call: Access
    with: { subject: Sarah, permission: Read_Report }
