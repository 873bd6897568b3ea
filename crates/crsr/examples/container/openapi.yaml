openapi: 3.0.3
info: { title: Queues, version: "1" }
servers: [{ url: /api }]
components:
  parameters:
    id: { name: queueId, in: path, required: true, schema: { type: string } }
  requestBodies:
    element:
      content:
        application/json:
          schema: { type: object, required: [element], properties: { element: { type: string } } }
  responses:
    flag: { description: Yes or no, content: { application/json: { schema: { type: boolean } } } }
    element: { description: An element, content: { application/json: { schema: { type: string } } } }
    done: { description: Done }
paths:
  /queues:
    post:
      operationId: openQueue
      responses:
        "201":
          description: The new queue
          content: { application/json: { schema: { type: object, properties: { id: { type: string } } } } }
  /queues/{queueId}:
    parameters: &id [{ $ref: "#/components/parameters/id" }]
    delete:
      operationId: closeQueue
      responses: &done { "204": { $ref: "#/components/responses/done" } }
  /queues/{queueId}/full:
    parameters: *id
    get:
      operationId: getFull
      responses: &flag { "200": { $ref: "#/components/responses/flag" } }
  /queues/{queueId}/empty:
    parameters: *id
    get: { operationId: getEmpty, responses: *flag }
  /queues/{queueId}/count:
    parameters: *id
    get:
      operationId: countElements
      responses:
        "200":
          description: The count
          content: { application/json: { schema: { type: object, properties: { count: { type: integer } } } } }
  /queues/{queueId}/head:
    parameters: *id
    delete:
      operationId: dequeue
      responses: &element { "200": { $ref: "#/components/responses/element" } }
  /queues/{queueId}/elements:
    parameters: *id
    post:
      operationId: addElement
      requestBody: &body { $ref: "#/components/requestBodies/element" }
      responses: *done
    delete:
      operationId: withdraw
      parameters: [{ name: element, in: query, required: true, schema: { type: string } }]
      responses: *done
  /queues/{queueId}/elements/{slot}:
    parameters:
      - { $ref: "#/components/parameters/id" }
      - { name: slot, in: path, required: true, schema: { type: integer } }
    get: { operationId: getElementAt, responses: *element }
    put: { operationId: squeezeIn, requestBody: *body, responses: *done }
