<?xml version="1.0" encoding="UTF-8"?>
<Response xmlns="urn:oasis:names:tc:xacml:3.0:core:schema:wd-17">
  <Result>
    <Decision>Deny</Decision>
    <AssociatedAdvice>
      <Advice AdviceId="urn:example:hospital:sign-in-again">
        <AttributeAssignment AttributeId="urn:example:hospital:message" DataType="http://www.w3.org/2001/XMLSchema#string">Sign in with a second factor.</AttributeAssignment>
      </Advice>
    </AssociatedAdvice>
  </Result>
</Response>
