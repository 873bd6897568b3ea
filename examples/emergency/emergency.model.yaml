# A doctor may break the glass, but someone else must review that within a day.
model: Emergency access
contracts:
  BreakGlass:
    responsibilities:
      EmergencyAccess:
        in: { record: string, reason: string }
        pre: { gives_reason: reason != '' }
        start: { wait: $record }
      Review:
        in: { record: string }
        stop: { wait: $record }
    scenarios:
      Reviewed:
        trigger: EmergencyAccess(record, actor = doctor)
        terminate: Review(record)[actor != doctor]
        within: 24h
    reports:
      Hours to a review, on average: wait.mean / 3600
