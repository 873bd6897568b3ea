<?xml version="1.0" encoding="UTF-8"?>
<!-- </script><script>window.injected = "comment"</script><img src=x> -->
<Policy xmlns="urn:oasis:names:tc:xacml:3.0:core:schema:wd-17" PolicyId="&lt;b&gt;markup" Version="1.0"
    RuleCombiningAlgId="urn:oasis:names:tc:xacml:3.0:rule-combining-algorithm:deny-overrides">
  <Description><![CDATA[<!--<script> </style><img src=x>]]></Description>
  <Target/>
  <Rule RuleId="&quot;&gt;&lt;img src=x&gt;&amp;amp;" Effect="Permit">
    <Target>
      <AnyOf>
        <AllOf>
          <Match MatchId="urn:oasis:names:tc:xacml:1.0:function:string-equal">
            <AttributeValue DataType="http://www.w3.org/2001/XMLSchema#string">&lt;/script&gt;&lt;img src=x&gt;]]&gt; `a`</AttributeValue>
            <AttributeDesignator Category="urn:oasis:names:tc:xacml:1.0:subject-category:access-subject"
                AttributeId="role" DataType="http://www.w3.org/2001/XMLSchema#string" MustBePresent="false"/>
          </Match>
        </AllOf>
      </AnyOf>
    </Target>
    <ObligationExpressions>
      <ObligationExpression ObligationId="&lt;img src=x&gt;" FulfillOn="Permit"/>
    </ObligationExpressions>
  </Rule>
</Policy>
