# Roles with a hierarchy, permissions and subjects, after the examples in
# M. Strembeck, "Testing Policy-based Systems with Scenarios".
model: Roles
policy: roles.xml
actors: [Administrator, Subject]
state:
  juniors: {}      # role -> the roles directly under it
  permissions: {}  # permission -> its operation and object
  granted: {}      # role -> its own permissions
  assigned: {}     # subject -> its roles
define:
  held(subject): $reachable(juniors, assigned[subject]).map(role, granted[role]).flatten()
operations:
  CreateRole:
    actors: Administrator
    in: { role: string }
    pre: "!(role in juniors)"
    authorize: &administer { role: $actor, action-id: administer }
    effect:
      juniors[role]: []
      granted[role]: []
  AddJunior:
    actors: Administrator
    in: { senior: $juniors, junior: $juniors }
    pre:
      acyclic: "!(senior in reachable(juniors, junior))"
    authorize: *administer
    effect:
      juniors[senior]: $juniors[senior] + [junior]
  CreatePermission:
    actors: Administrator
    in: { name: string, operation: string, object: string }
    authorize: *administer
    effect:
      permissions[name]: { operation: $operation, object: $object }
  Grant:
    actors: Administrator
    in: { role: $juniors, permission: $permissions }
    authorize: *administer
    effect:
      granted[role]: $granted[role] + [permission]
  CreateSubject:
    actors: Administrator
    in: { subject: string }
    pre: "!(subject in assigned)"
    authorize: *administer
    effect:
      assigned[subject]: []
  Assign:
    in: { subject: $assigned, role: $juniors }
    authorize: *administer
    effect:
      assigned[subject]: $assigned[subject] + [role]
  Access:
    actors: Subject
    in: { subject: $assigned, permission: $permissions }
    authorize: { action-id: access, needs: $permission, permissions: $held(subject) }
