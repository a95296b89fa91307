# The description of a small issue tracker. layer.yml offers two of its operations as tools.
openapi: 3.0.3
info: {title: Tracker, version: "1"}
security: [{token: []}]
paths:
  /projects/{project}/issues:
    parameters:
      - {name: project, in: path, required: true, schema: {type: string}}
    get:
      operationId: listIssues
      summary: List a project's issues
      parameters:
        - {name: state, in: query, schema: {enum: [open, closed], default: open}}
      responses:
        "200": {description: The issues, content: {application/json: {schema: {type: array}}}}
    post:
      operationId: createIssue
      summary: Open an issue
      requestBody:
        required: true
        content:
          application/json:
            schema: {type: object, required: [title], properties: {title: {type: string}}}
      responses:
        "201": {description: The issue, content: {application/json: {schema: {type: object}}}}
    delete:
      operationId: deleteIssues
      responses:
        "204": {description: They are gone}
components:
  securitySchemes:
    token: {type: http, scheme: bearer}
