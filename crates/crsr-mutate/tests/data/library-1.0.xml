<?xml version="1.0" encoding="UTF-8"?>
<!-- Members borrow books & maps while they have fewer than five. -->
<x:Policy xmlns:x="urn:oasis:names:tc:xacml:1.0:policy" PolicyId="library"
	RuleCombiningAlgId='urn:oasis:names:tc:xacml:1.0:rule-combining-algorithm:first-applicable'>
	<x:Target>
		<x:Subjects><x:AnySubject/></x:Subjects>
		<x:Resources>
			<!-- What can be lent. -->
			<x:Resource>
				<x:ResourceMatch MatchId="urn:oasis:names:tc:xacml:1.0:function:string-equal">
					<x:AttributeValue DataType="http://www.w3.org/2001/XMLSchema#string">books &amp; maps</x:AttributeValue>
					<x:ResourceAttributeDesignator AttributeId="shelf" DataType="http://www.w3.org/2001/XMLSchema#string"/>
				</x:ResourceMatch>
			</x:Resource>
			<x:Resource>
				<x:ResourceMatch MatchId="urn:oasis:names:tc:xacml:1.0:function:string-equal">
					<x:AttributeValue DataType="http://www.w3.org/2001/XMLSchema#string"><![CDATA[<films>]]></x:AttributeValue>
					<x:ResourceAttributeDesignator AttributeId="shelf" DataType="http://www.w3.org/2001/XMLSchema#string"/>
				</x:ResourceMatch>
			</x:Resource>
		</x:Resources>
		<x:Actions><x:AnyAction/></x:Actions>
	</x:Target>
	<x:Rule RuleId="borrow" Effect = 'Permit'>
		<x:Description>Effect="Deny" is only text here.</x:Description>
		<x:Target>
			<x:Subjects>
				<x:Subject>
					<x:SubjectMatch MatchId="urn:oasis:names:tc:xacml:1.0:function:string-equal">
						<x:AttributeValue DataType="http://www.w3.org/2001/XMLSchema#string">member</x:AttributeValue>
						<x:SubjectAttributeDesignator AttributeId="role" DataType="http://www.w3.org/2001/XMLSchema#string"/>
					</x:SubjectMatch>
					<x:SubjectMatch MatchId="urn:oasis:names:tc:xacml:1.0:function:integer-less-than">
						<x:AttributeValue DataType="http://www.w3.org/2001/XMLSchema#integer">11</x:AttributeValue>
						<x:SubjectAttributeDesignator AttributeId="age" DataType="http://www.w3.org/2001/XMLSchema#integer"/>
					</x:SubjectMatch>
				</x:Subject>
			</x:Subjects>
			<x:Resources><x:AnyResource/></x:Resources>
			<x:Actions><x:AnyAction/></x:Actions>
		</x:Target>
		<x:Condition FunctionId="urn:oasis:names:tc:xacml:1.0:function:not">
			<x:Apply FunctionId="urn:oasis:names:tc:xacml:1.0:function:integer-greater-than">
				<!-- The limit. -->
				<x:Apply FunctionId="urn:oasis:names:tc:xacml:1.0:function:integer-one-and-only">
					<x:SubjectAttributeDesignator AttributeId="loans" DataType="http://www.w3.org/2001/XMLSchema#integer"/>
				</x:Apply>
				<x:AttributeValue DataType="http://www.w3.org/2001/XMLSchema#integer">4</x:AttributeValue>
			</x:Apply>
		</x:Condition>
	</x:Rule>
	<x:Rule RuleId="refuse" Effect="Deny"/>
	<x:Obligations>
		<x:Obligation ObligationId="stamp" FulfillOn="Permit">
			<x:AttributeAssignment AttributeId="days" DataType="http://www.w3.org/2001/XMLSchema#integer">21</x:AttributeAssignment>
		</x:Obligation>
	</x:Obligations>
</x:Policy>
