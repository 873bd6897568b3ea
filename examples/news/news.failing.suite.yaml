# Fails: the faulty policy watches only news after 2007.
suite: Watched news, with a faulty policy
policy: news.faulty.xml
mocks: { observer: notify }
scenarios:
  - scenario: the observer is told once when a student reads teaching news
    request: { affiliation: wu, group: student, category: teaching, action-id: read, year: 2007 }
    expect: Permit
    post: size(observer) == 1
