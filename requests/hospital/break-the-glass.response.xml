<?xml version="1.0" encoding="UTF-8"?>
<Response xmlns="urn:oasis:names:tc:xacml:3.0:core:schema:wd-17">
  <Result>
    <Decision>Permit</Decision>
    <Obligations>
      <Obligation ObligationId="urn:example:hospital:notify-privacy-officer">
        <AttributeAssignment AttributeId="urn:example:hospital:who" DataType="http://www.w3.org/2001/XMLSchema#string">doctor-2</AttributeAssignment>
        <AttributeAssignment AttributeId="urn:example:hospital:why" DataType="http://www.w3.org/2001/XMLSchema#string">cardiac arrest</AttributeAssignment>
      </Obligation>
      <Obligation ObligationId="urn:example:hospital:log-access">
        <AttributeAssignment AttributeId="urn:example:hospital:who" DataType="http://www.w3.org/2001/XMLSchema#string">doctor-2</AttributeAssignment>
        <AttributeAssignment AttributeId="urn:example:hospital:whose" DataType="http://www.w3.org/2001/XMLSchema#string">patient-1</AttributeAssignment>
      </Obligation>
    </Obligations>
  </Result>
</Response>
