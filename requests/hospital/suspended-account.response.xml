<?xml version="1.0" encoding="UTF-8"?>
<Response xmlns="urn:oasis:names:tc:xacml:3.0:core:schema:wd-17">
  <Result>
    <Decision>Deny</Decision>
    <Obligations>
      <Obligation ObligationId="urn:example:hospital:alert-security">
        <AttributeAssignment AttributeId="urn:example:hospital:who" DataType="http://www.w3.org/2001/XMLSchema#string">doctor-1</AttributeAssignment>
      </Obligation>
    </Obligations>
  </Result>
</Response>
