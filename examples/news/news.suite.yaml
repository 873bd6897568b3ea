# An obligation with a mock that records it, after the example in
# M. Strembeck, "Testing Policy-based Systems with Scenarios".
suite: Watched news
policy: news.xml
now: 2010-09-01T12:00:00Z
mocks: { observer: notify }
given:
  subject-id: sophie
  affiliation: wu
  group: student
  resource-id: timetable
  category: teaching
  action-id: read
scenarios:
  - scenario: the observer is told once when a student reads teaching news
    pre: observer == []
    request: { year: 2007 }
    expect: Permit
    obligations: { notify: { reader: sophie, item: timetable } }
    post:
      - size(observer) == 1
      - observer[0].reader == ['sophie']
  - scenario: older news and other readers are not watched
    steps:
      - { request: { year: 2006 }, expect: Permit }
      - { request: { year: 2007, group: staff }, expect: Permit, obligations: [] }
    post: observer == []
  - scenario: an embargo holds from when it is put in place until its date
    given: { year: 2008 }
    steps:
      - { request: {}, expect: Permit }
      - policy: embargo.xml
      - { request: {}, expect: Deny }
      - now: 2011-01-02T12:00:00Z
      - { request: {}, expect: Permit }
      - { result: size(observer), at_most: 1 }
