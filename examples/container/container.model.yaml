# A container of items, after the example in D. Arnold, J.-P. Corriveau and W. Shi,
# "Modeling and Validating Requirements using Executable Contracts and Scenarios".
model: Containers
contracts:
  ContainerBase:
    abstract: true
    instance: container
    types: { T: any }
    variables: { held: 0 }
    observabilities:
      IsFull: { out: bool }
      IsEmpty: { out: bool }
      ItemAt: { in: { index: int }, out: T }
      Size: { out: int }
      HasItem: { abstract: true, in: { item: T }, out: bool }
    invariants:
      SizeCheck: held == Size()
    responsibilities:
      new:
        post: { starts_empty: IsEmpty() }
      finalize:
        pre: { ends_empty: IsEmpty() }
      Addition:
        abstract: true
        in: { item: T }
        pre: { has_room: "!IsFull()" }
        effect: { held: $held + 1 }
        post: { added: HasItem(item) }
      Add: { extends: Addition }
      Insert:
        extends: Addition
        in: { index: int, item: T }
        pre: { in_range: index >= 0 && index <= Size() }
        post: { in_place: ItemAt(index) == item }
      Removal:
        abstract: true
        pre: { has_items: "!IsEmpty()" }
        effect: { held: $held - 1 }
        post: { removed: "!HasItem(item)" }
      Remove:
        extends: Removal
        out: { item: T }
        post: { returned: item != null }
      RemoveElement:
        extends: Removal
        in: { item: T }
        pre: { present: HasItem(item) }
    scenarios:
      AddAndRemove:
        trigger: Add(item) | Insert(item)
        terminate: Remove(item) | RemoveElement(item)

  Container:
    extends: ContainerBase
    types: { T: string }
    parameters: { check_queries: true }
    variables: { ever_added: 0 }
    observabilities:
      HasItem:
        value: $lists.range(Size()).exists(index, ItemAt(index) == item)
    structure:
      queries_are_read_only: >-
        !check_queries || ['IsFull', 'IsEmpty', 'ItemAt', 'Size'].all(name, operations[bindings[name]].read_only)
    responsibilities:
      finalize:
        fire: ContainerDone
        measure: { items: $ever_added }
      Addition:
        abstract: true
        pre: { is_new: "!HasItem(item)" }
        effect: { ever_added: $ever_added + 1 }
        start: { stay: $item }
      Removal:
        abstract: true
        stop: { stay: $item }
      AnyRemoval: { is: Remove | RemoveElement }
    scenarios:
      Lifetime:
        trigger: new
        follow:
          - atomic((Add | Insert)*, AnyRemoval*)
          - observe(ContainerDone)
        terminate: finalize
    goals:
      brief_stays: stay.mean < 60
    reports:
      Items added to all containers: int(items.sum)
