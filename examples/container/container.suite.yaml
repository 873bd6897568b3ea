suite: Container
model: container.model.yaml
scenarios:
  - scenario: items go in and come out
    setup: &new
      - { call: new }
    steps:
      - { call: Add, with: { container: $container, item: apple } }
      - { call: Add, with: { container: $container, item: pear } }
      - { call: Insert, with: { container: $container, index: 1, item: fig & plum } }
      - { call: RemoveElement, with: { container: $container, item: fig & plum } }
      - { call: Remove, with: { container: $container } }
      - { call: Remove, with: { container: $container } }
    cleanup: &finalize
      - { call: finalize, with: { container: $container } }
  - scenario: nothing comes out of an empty one
    violates: has_items
    setup: *new
    steps:
      - { call: Remove, with: { container: $container } }
    cleanup: *finalize
  - scenario: nothing goes in once something has come out
    violates: Lifetime
    setup: *new
    steps:
      - { call: Add, with: { container: $container, item: apple } }
      - { call: Remove, with: { container: $container } }
      - { call: Add, with: { container: $container, item: pear } }
    cleanup: *finalize
