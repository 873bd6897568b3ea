# Role-based access control with hierarchies, sessions and separation of duty.
# A model that says `extends: rbac` fills in the state, and adds `authorize` to the operations.
model: RBAC
state:
  roles: []
  assigned: {}   # user -> the roles assigned to them; its keys are the users
  granted: {}    # role -> its own permissions
  inherits: {}   # role -> the roles directly under it, whose permissions it has
  activates: {}  # role -> the roles directly under it, which its holder may activate
  ssd: []        # each { roles: [...], at_most: 1 }: what one user may hold
  dsd: []        # the same, for what may be active in one session
  sessions: {}   # session -> { user, active }
define:
  session_names: [s1]
  permissions: $set(granted.map(role, granted[role]).flatten())
  activatable(held): $reachable(activates, held)
  effective(active): $reachable(inherits, active)
  permitted(active): >-
    $set(effective(active).filter(role, role in granted).map(role, granted[role]).flatten())
  separated(rules, held): >-
    $rules.all(rule, size(rule.roles.filter(role, role in held)) <= (has(rule.at_most) ? rule.at_most : 1))
operations:
  Assign:
    in: { user: $assigned, role: $roles }
    pre: "!(role in assigned[user])"
    effect:
      assigned[user]: $set(assigned[user] + [role])
  Deassign:
    in: { user: $assigned, role: "$assigned[user]" }
    pre:
      not_in_use: >-
        sessions.all(s, sessions[s].user != user
          || sessions[s].active.all(active, active in activatable(without(assigned[user], role))))
    effect:
      assigned[user]: $without(assigned[user], role)
  CreateSession:
    in: { user: $assigned, session: $session_names }
    pre: "!(session in sessions)"
    effect:
      sessions[session]: { user: $user, active: [] }
  DeleteSession:
    in: { session: $sessions }
    effect:
      sessions: $without(sessions, session)
  Activate:
    in: { session: $sessions, role: "$activatable(assigned[sessions[session].user])" }
    pre: "!(role in sessions[session].active)"
    effect:
      sessions[session].active: $set(sessions[session].active + [role])
  Deactivate:
    in: { session: $sessions, role: "$sessions[session].active" }
    effect:
      sessions[session].active: $without(sessions[session].active, role)
  CheckAccess:
    in: { session: $sessions, permission: $permissions }
    out: { allowed: bool }
    returns:
      allowed: $permission in permitted(sessions[session].active)
invariants:
  SSD: assigned.all(user, separated(ssd, assigned[user]))
  SSD_RH: assigned.all(user, separated(ssd, effective(activatable(assigned[user]))))
  DSD: sessions.all(s, separated(dsd, sessions[s].active))
  DSD_RH: sessions.all(s, separated(dsd, effective(sessions[s].active)))
  ActiveRolesHeld: >-
    sessions.all(s, sessions[s].active.all(role, role in activatable(assigned[sessions[s].user])))
  # A misspelt role would make a rule of separation hold whatever happens.
  RolesDeclared: >-
    (ssd + dsd).all(rule, rule.roles.all(role, role in roles))
    && assigned.all(user, assigned[user].all(role, role in roles))
    && granted.all(role, role in roles)
    && [inherits, activates].all(juniors, reachable(juniors, juniors.map(role, role)).all(role, role in roles))
