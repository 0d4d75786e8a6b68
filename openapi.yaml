openapi: 3.0.3
info:
  title: registryd
  version: "1"
  license: {name: Apache-2.0}
  description: |
    Confluent Schema Registry's REST API, and registryd's own calls under `/api/v1`.

    Bodies are shown as `application/json`. Confluent's `application/vnd.schemaregistry.v1+json` is read
    too, and is the default of replies. A subject is one percent-encoded path segment, and may be qualified
    by a context (`:.name:subject`). The prefix `/contexts/{name}` before a Confluent path does the same.
    A reply with the header `Registry-Stale: true` came from memory while the database was away.

    A registry with tokens answers 401 without one, and 403 where the token lacks the right. A token is a Bearer
    credential or the password of a Basic one. Past a limit, the answer is 408, 413, 422 or 429, and names it.
security: [{}, {basic: []}, {bearer: []}]
paths:
  /:
    get:
      operationId: ping
      tags: [Server]
      summary: "Answers `{}`. A browser that asks for HTML is sent to the web pages."
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Empty"}}}}
        "302": {description: "To `/ui/`."}
        default: {$ref: "#/components/responses/Error"}
    post:
      operationId: pingByPost
      tags: [Server]
      summary: "Answers `{}`."
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Empty"}}}}
        default: {$ref: "#/components/responses/Error"}
  /healthz:
    get:
      operationId: health
      tags: [Server]
      summary: Answers 200 while the process serves.
      security: []
      responses:
        "200": {$ref: "#/components/responses/Probe"}
    head:
      operationId: healthByHead
      tags: [Server]
      summary: The same, without a body.
      security: []
      responses:
        "200": {$ref: "#/components/responses/Probe"}
  /readyz:
    get:
      operationId: ready
      tags: [Server]
      summary: Answers 200, also while the database is away, and 503 once the node is stopping.
      security: []
      responses:
        "200": {$ref: "#/components/responses/Probe"}
        "503": {$ref: "#/components/responses/Probe"}
    head:
      operationId: readyByHead
      tags: [Server]
      summary: The same, without a body.
      security: []
      responses:
        "200": {$ref: "#/components/responses/Probe"}
        "503": {$ref: "#/components/responses/Probe"}
  /metrics:
    get:
      operationId: metrics
      tags: [Server]
      summary: Prometheus metrics. They name no subject and no caller, and any token may read them.
      responses:
        "200": {description: OK, content: {text/plain: {}}}
        default: {$ref: "#/components/responses/Error"}
  /subjects:
    get:
      operationId: listSubjects
      tags: [Subjects]
      summary: List subjects, in all contexts unless the prefix names one.
      parameters:
        - $ref: "#/components/parameters/subjectPrefix"
        - $ref: "#/components/parameters/deleted"
        - $ref: "#/components/parameters/deletedOnly"
        - $ref: "#/components/parameters/offset"
        - $ref: "#/components/parameters/limit"
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Names"}}}}
        default: {$ref: "#/components/responses/Error"}
  /subjects/{subject}:
    parameters:
      - $ref: "#/components/parameters/subject"
    post:
      operationId: lookup
      tags: [Subjects]
      summary: Find the version that holds a schema, in any spelling. The message of a 40403 names the closest version.
      parameters:
        - $ref: "#/components/parameters/normalize"
        - $ref: "#/components/parameters/deleted"
        - $ref: "#/components/parameters/format"
        - $ref: "#/components/parameters/referenceFormat"
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Registration"}}}}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Version"}}}}
        default: {$ref: "#/components/responses/Error"}
    delete:
      operationId: deleteSubject
      tags: [Subjects]
      summary: Soft-delete a subject, or remove one that is soft-deleted. Answers with the versions affected.
      parameters:
        - $ref: "#/components/parameters/permanent"
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Numbers"}}}}
        default: {$ref: "#/components/responses/Error"}
  /subjects/{subject}/metadata:
    parameters:
      - $ref: "#/components/parameters/subject"
    get:
      operationId: versionWithMetadata
      tags: [Subjects]
      summary: Get the newest version whose metadata has every given property.
      parameters:
        - $ref: "#/components/parameters/key"
        - $ref: "#/components/parameters/value"
        - $ref: "#/components/parameters/deleted"
        - $ref: "#/components/parameters/format"
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Version"}}}}
        default: {$ref: "#/components/responses/Error"}
  /subjects/{subject}/versions:
    parameters:
      - $ref: "#/components/parameters/subject"
    get:
      operationId: listVersions
      tags: [Subjects]
      summary: List version numbers.
      parameters:
        - $ref: "#/components/parameters/deleted"
        - $ref: "#/components/parameters/deletedOnly"
        - $ref: "#/components/parameters/deletedAsNegative"
        - $ref: "#/components/parameters/offset"
        - $ref: "#/components/parameters/limit"
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Numbers"}}}}
        default: {$ref: "#/components/responses/Error"}
    post:
      operationId: register
      tags: [Subjects]
      summary: Register a schema. Sending a known one again returns its version. An incompatible one is 409.
      parameters:
        - $ref: "#/components/parameters/normalize"
        - $ref: "#/components/parameters/force"
        - $ref: "#/components/parameters/format"
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Registration"}}}}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Version"}}}}
        default: {$ref: "#/components/responses/Error"}
  /subjects/{subject}/versions/{version}:
    parameters:
      - $ref: "#/components/parameters/subject"
      - $ref: "#/components/parameters/version"
    get:
      operationId: getVersion
      tags: [Subjects]
      summary: Get a version.
      parameters:
        - $ref: "#/components/parameters/deleted"
        - $ref: "#/components/parameters/format"
        - $ref: "#/components/parameters/referenceFormat"
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Version"}}}}
        default: {$ref: "#/components/responses/Error"}
    delete:
      operationId: deleteVersion
      tags: [Subjects]
      summary: Soft-delete a version, or remove one that is soft-deleted. Answers with its number.
      parameters:
        - $ref: "#/components/parameters/permanent"
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Number"}}}}
        default: {$ref: "#/components/responses/Error"}
  /subjects/{subject}/versions/{version}/schema:
    parameters:
      - $ref: "#/components/parameters/subject"
      - $ref: "#/components/parameters/version"
    get:
      operationId: getVersionText
      tags: [Subjects]
      summary: Get a version's bare text.
      parameters:
        - $ref: "#/components/parameters/deleted"
        - $ref: "#/components/parameters/format"
      responses:
        "200": {$ref: "#/components/responses/Text"}
        default: {$ref: "#/components/responses/Error"}
  /subjects/{subject}/versions/{version}/referencedby:
    parameters:
      - $ref: "#/components/parameters/subject"
      - $ref: "#/components/parameters/version"
    get:
      operationId: referencedBy
      tags: [Subjects]
      summary: List the IDs that refer directly to a version, at most 1,000 a page.
      parameters:
        - $ref: "#/components/parameters/deleted"
        - $ref: "#/components/parameters/offset"
        - $ref: "#/components/parameters/limit"
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Numbers"}}}}
        default: {$ref: "#/components/responses/Error"}
  /compatibility/subjects/{subject}/versions:
    parameters:
      - $ref: "#/components/parameters/subject"
    post:
      operationId: testAgainstLevel
      tags: [Compatibility]
      summary: Judge a schema against the versions that the subject's level picks.
      parameters:
        - $ref: "#/components/parameters/verbose"
        - $ref: "#/components/parameters/normalize"
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Registration"}}}}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Compatibility"}}}}
        default: {$ref: "#/components/responses/Error"}
  /compatibility/subjects/{subject}/versions/{version}:
    parameters:
      - $ref: "#/components/parameters/subject"
      - $ref: "#/components/parameters/version"
    post:
      operationId: testAgainstVersion
      tags: [Compatibility]
      summary: Judge a schema against one version, in the directions of the subject's level.
      parameters:
        - $ref: "#/components/parameters/verbose"
        - $ref: "#/components/parameters/normalize"
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Registration"}}}}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Compatibility"}}}}
        default: {$ref: "#/components/responses/Error"}
  /schemas:
    get:
      operationId: listSchemas
      tags: [Schemas]
      summary: List versions with their schemas, in the default context unless the prefix names another, at most 1,000 a page.
      parameters:
        - $ref: "#/components/parameters/subjectPrefix"
        - $ref: "#/components/parameters/deleted"
        - $ref: "#/components/parameters/latestOnly"
        - $ref: "#/components/parameters/aliases"
        - $ref: "#/components/parameters/ruleType"
        - $ref: "#/components/parameters/offset"
        - $ref: "#/components/parameters/limit"
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Versions"}}}}
        default: {$ref: "#/components/responses/Error"}
  /schemas/types:
    get:
      operationId: listTypes
      tags: [Schemas]
      summary: List the schema types.
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Names"}}}}
        default: {$ref: "#/components/responses/Error"}
  /schemas/ids/{id}:
    parameters:
      - $ref: "#/components/parameters/id"
    get:
      operationId: getByID
      tags: [Schemas]
      summary: Get the schema with an ID, soft-deleted or not.
      parameters:
        - $ref: "#/components/parameters/holder"
        - $ref: "#/components/parameters/format"
        - $ref: "#/components/parameters/referenceFormat"
        - $ref: "#/components/parameters/fetchMaxId"
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Version"}}}}
        default: {$ref: "#/components/responses/Error"}
  /schemas/ids/{id}/schema:
    parameters:
      - $ref: "#/components/parameters/id"
    get:
      operationId: getTextByID
      tags: [Schemas]
      summary: Get the bare text of the schema with an ID.
      parameters:
        - $ref: "#/components/parameters/holder"
        - $ref: "#/components/parameters/format"
      responses:
        "200": {$ref: "#/components/responses/Text"}
        default: {$ref: "#/components/responses/Error"}
  /schemas/ids/{id}/subjects:
    parameters:
      - $ref: "#/components/parameters/id"
    get:
      operationId: subjectsOfID
      tags: [Schemas]
      summary: List the subjects that hold an ID.
      parameters:
        - $ref: "#/components/parameters/holder"
        - $ref: "#/components/parameters/deleted"
        - $ref: "#/components/parameters/offset"
        - $ref: "#/components/parameters/limit"
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Names"}}}}
        default: {$ref: "#/components/responses/Error"}
  /schemas/ids/{id}/versions:
    parameters:
      - $ref: "#/components/parameters/id"
    get:
      operationId: versionsOfID
      tags: [Schemas]
      summary: List the versions that hold an ID, one for each subject.
      parameters:
        - $ref: "#/components/parameters/holder"
        - $ref: "#/components/parameters/deleted"
        - $ref: "#/components/parameters/offset"
        - $ref: "#/components/parameters/limit"
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/SubjectVersions"}}}}
        default: {$ref: "#/components/responses/Error"}
  /schemas/guids/{guid}:
    parameters:
      - $ref: "#/components/parameters/guid"
    get:
      operationId: getByGUID
      tags: [Schemas]
      summary: Get the schema with a GUID.
      parameters:
        - $ref: "#/components/parameters/holder"
        - $ref: "#/components/parameters/format"
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Version"}}}}
        default: {$ref: "#/components/responses/Error"}
  /schemas/guids/{guid}/ids:
    parameters:
      - $ref: "#/components/parameters/guid"
    get:
      operationId: idsOfGUID
      tags: [Schemas]
      summary: List the IDs that have a GUID.
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/ContextIDs"}}}}
        default: {$ref: "#/components/responses/Error"}
  /config:
    get:
      operationId: getDefaultConfig
      tags: [Settings]
      summary: Get the default context's config.
      parameters:
        - $ref: "#/components/parameters/defaultToGlobal"
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Config"}}}}
        default: {$ref: "#/components/responses/Error"}
    put:
      operationId: setDefaultConfig
      tags: [Settings]
      summary: Patch the default context's config. An absent field is kept, and null clears it.
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Config"}}}}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Config"}}}}
        default: {$ref: "#/components/responses/Error"}
    delete:
      operationId: deleteDefaultConfig
      tags: [Settings]
      summary: Remove the default context's config. Answers with what it was.
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Config"}}}}
        default: {$ref: "#/components/responses/Error"}
  /config/{subject}:
    parameters:
      - $ref: "#/components/parameters/subject"
    get:
      operationId: getConfig
      tags: [Settings]
      summary: "Get the config of a subject, or of a context (`:.name:`). An unset one is 40408."
      parameters:
        - $ref: "#/components/parameters/defaultToGlobal"
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Config"}}}}
        default: {$ref: "#/components/responses/Error"}
    put:
      operationId: setConfig
      tags: [Settings]
      summary: Patch a config. An absent field is kept, and null clears it.
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Config"}}}}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Config"}}}}
        default: {$ref: "#/components/responses/Error"}
    delete:
      operationId: deleteConfig
      tags: [Settings]
      summary: Remove a config. Answers with what it was.
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Config"}}}}
        default: {$ref: "#/components/responses/Error"}
  /mode:
    get:
      operationId: getDefaultMode
      tags: [Settings]
      summary: Get the default context's mode.
      parameters:
        - $ref: "#/components/parameters/defaultToGlobal"
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Mode"}}}}
        default: {$ref: "#/components/responses/Error"}
    put:
      operationId: setDefaultMode
      tags: [Settings]
      summary: Set the default context's mode.
      parameters:
        - $ref: "#/components/parameters/force"
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Mode"}}}}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Mode"}}}}
        default: {$ref: "#/components/responses/Error"}
    delete:
      operationId: deleteDefaultMode
      tags: [Settings]
      summary: Remove the default context's mode. Answers with what it was.
      parameters:
        - $ref: "#/components/parameters/recursive"
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Mode"}}}}
        default: {$ref: "#/components/responses/Error"}
  /mode/{subject}:
    parameters:
      - $ref: "#/components/parameters/subject"
    get:
      operationId: getMode
      tags: [Settings]
      summary: Get the mode of a subject or context. An unset one is 40409.
      parameters:
        - $ref: "#/components/parameters/defaultToGlobal"
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Mode"}}}}
        default: {$ref: "#/components/responses/Error"}
    put:
      operationId: setMode
      tags: [Settings]
      summary: Set a mode. Without force, IMPORT needs a scope with no live version and removes its soft-deleted ones.
      parameters:
        - $ref: "#/components/parameters/force"
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Mode"}}}}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Mode"}}}}
        default: {$ref: "#/components/responses/Error"}
    delete:
      operationId: deleteMode
      tags: [Settings]
      summary: Remove a mode. Answers with what it was.
      parameters:
        - $ref: "#/components/parameters/recursive"
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Mode"}}}}
        default: {$ref: "#/components/responses/Error"}
  /contexts:
    get:
      operationId: listContexts
      tags: [Settings]
      summary: List contexts.
      parameters:
        - $ref: "#/components/parameters/contextPrefix"
        - $ref: "#/components/parameters/offset"
        - $ref: "#/components/parameters/limit"
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Names"}}}}
        default: {$ref: "#/components/responses/Error"}
  /contexts/{context}:
    parameters:
      - $ref: "#/components/parameters/context"
    delete:
      operationId: deleteContext
      tags: [Settings]
      summary: Take an empty context off the list. Its IDs stay taken.
      responses:
        "204": {description: Done.}
        default: {$ref: "#/components/responses/Error"}
  /associations/resources/{namespace}/{name}:
    parameters:
      - $ref: "#/components/parameters/namespace"
      - $ref: "#/components/parameters/name"
    get:
      operationId: associationsOfResource
      tags: [Server]
      summary: "Always `[]`, so serializers name subjects after topics."
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Names"}}}}
        default: {$ref: "#/components/responses/Error"}
  /associations/resources/{namespace}:
    parameters:
      - $ref: "#/components/parameters/namespace"
    get:
      operationId: associationsOfResourceID
      tags: [Server]
      summary: "Always `[]`."
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Names"}}}}
        default: {$ref: "#/components/responses/Error"}
  /associations/subjects/{subject}:
    parameters:
      - $ref: "#/components/parameters/subject"
    get:
      operationId: associationsOfSubject
      tags: [Server]
      summary: "Always `[]`."
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Names"}}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/metadata/id:
    get:
      operationId: clusterID
      tags: [Server]
      summary: Get the cluster's name.
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/ClusterID"}}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/metadata/version:
    get:
      operationId: serverVersion
      tags: [Server]
      summary: Get the release of Confluent's API that the server follows.
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/ServerVersion"}}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/metadata/deployment:
    get:
      operationId: deployment
      tags: [Server]
      summary: Get the deployment attributes, of which there are none.
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Deployment"}}}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/diff:
    post:
      operationId: diff
      tags: [registryd]
      summary: Compare two schemas. Nothing is stored.
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/DiffRequest"}}}}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Report"}}}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/check:
    post:
      operationId: check
      tags: [registryd]
      summary: Say what pushing a batch would do. Nothing is stored.
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Batch"}}}}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/BatchResult"}}}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/push:
    post:
      operationId: push
      tags: [registryd]
      summary: Register a batch in one transaction, or nothing of it.
      parameters:
        - $ref: "#/components/parameters/force"
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Batch"}}}}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/BatchResult"}}}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/subjects/{subject}/history:
    parameters:
      - $ref: "#/components/parameters/subject"
    get:
      operationId: history
      tags: [registryd]
      summary: List a subject's versions, oldest first, each judged against the one before.
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/History"}}}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/subjects/{subject}/versions/{version}:
    parameters:
      - $ref: "#/components/parameters/subject"
      - $ref: "#/components/parameters/version"
    get:
      operationId: storedVersion
      tags: [registryd]
      summary: Get a version with its author and, for Protobuf, its text as submitted.
      parameters:
        - $ref: "#/components/parameters/deleted"
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Version"}}}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/changes:
    get:
      operationId: changes
      tags: [registryd]
      summary: "Read the change feed, at most 1,000 a page. The end is reached when `next` equals `after`."
      parameters:
        - $ref: "#/components/parameters/after"
        - $ref: "#/components/parameters/limit"
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Feed"}}}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/export:
    get:
      operationId: export
      tags: [registryd]
      summary: Stream one consistent snapshot of the whole registry.
      responses:
        "200": {$ref: "#/components/responses/Export"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/import:
    post:
      operationId: import
      tags: [registryd]
      summary: Store a run of an export's lines, all or none.
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/ImportRequest"}}}}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/ImportResult"}}}}
        default: {$ref: "#/components/responses/Error"}
  /openapi.yaml:
    get:
      operationId: openAPI
      tags: [Server]
      summary: Get this document.
      responses:
        "200": {$ref: "#/components/responses/Document"}
        default: {$ref: "#/components/responses/Error"}
components:
  securitySchemes:
    basic: {type: http, scheme: basic, description: The token is the password.}
    bearer: {type: http, scheme: bearer}
  parameters:
    subject: {name: subject, in: path, required: true, schema: {type: string}}
    version: {name: version, in: path, required: true, schema: {type: string}, description: "A number from 1, or `latest` or -1 for the highest live one."}
    id: {name: id, in: path, required: true, schema: {type: integer}}
    guid: {name: guid, in: path, required: true, schema: {type: string}}
    context: {name: context, in: path, required: true, schema: {type: string}}
    namespace: {name: namespace, in: path, required: true, schema: {type: string}}
    name: {name: name, in: path, required: true, schema: {type: string}}
    offset: {name: offset, in: query, schema: {type: integer}, description: "How many items to skip."}
    limit: {name: limit, in: query, schema: {type: integer}, description: "The most items to return."}
    after: {name: after, in: query, schema: {type: integer}, description: "The last revision already read."}
    subjectPrefix: {name: subjectPrefix, in: query, schema: {type: string}, description: "The start of the names, in one context or after `:*:` in all."}
    contextPrefix: {name: contextPrefix, in: query, schema: {type: string}, description: "The start of the names."}
    holder: {name: subject, in: query, schema: {type: string}, description: "The context to look in (`:.name:`), or a subject that holds the ID."}
    deleted: {name: deleted, in: query, schema: {type: boolean}, description: "Include what is soft-deleted."}
    deletedOnly: {name: deletedOnly, in: query, schema: {type: boolean}, description: "Only what is soft-deleted."}
    deletedAsNegative: {name: deletedAsNegative, in: query, schema: {type: boolean}, description: "Negate the numbers of soft-deleted versions."}
    latestOnly: {name: latestOnly, in: query, schema: {type: boolean}, description: "Only each subject's newest version."}
    aliases: {name: aliases, in: query, schema: {type: boolean}, description: "Add each subject's aliases."}
    ruleType: {name: ruleType, in: query, schema: {type: string}, description: "Only schemas with a rule of this type."}
    permanent: {name: permanent, in: query, schema: {type: boolean}, description: "Remove for good. The ID stays reserved for the same content."}
    normalize: {name: normalize, in: query, schema: {type: boolean}, description: "Normalize the schema first."}
    force: {name: force, in: query, schema: {type: boolean}, description: "Skip the refusal that would protect data. Needs the admin right."}
    verbose: {name: verbose, in: query, schema: {type: boolean}, description: "Add the reasons as `messages`."}
    format: {name: format, in: query, schema: {type: string}, description: "`resolved` (Avro), `serialized` or `ignore_extensions` (Protobuf)."}
    referenceFormat: {name: referenceFormat, in: query, schema: {type: string}, description: "`qualified` adds the context to references."}
    fetchMaxId: {name: fetchMaxId, in: query, schema: {type: boolean}, description: "Add the context's highest ID."}
    defaultToGlobal: {name: defaultToGlobal, in: query, schema: {type: boolean}, description: "Return the value in force, wherever it is set."}
    recursive: {name: recursive, in: query, schema: {type: boolean}, description: "Also remove the modes of the context's subjects."}
    key: {name: key, in: query, schema: {type: array, items: {type: string}}, description: "Property names."}
    value: {name: value, in: query, schema: {type: array, items: {type: string}}, description: "Their values, in the same order."}
  responses:
    Error:
      description: A failure. The status is the first three digits of `error_code`.
      content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
    Text:
      description: The schema's text, not quoted as a JSON string. For Protobuf it is not JSON.
      content: {"*/*": {}}
    Export:
      description: JSON Lines, each an ExportLine, from a header to an end.
      content: {application/jsonl: {}}
    Probe:
      description: The node's state, in a few words.
      content: {text/plain: {}}
    Document:
      description: This document.
      content: {application/yaml: {}}
  schemas:
    Empty: {type: object, additionalProperties: false}
    Number: {type: integer}
    Numbers: {type: array, items: {type: integer}}
    Names: {type: array, items: {type: string}}
    Versions: {type: array, items: {$ref: "#/components/schemas/Version"}}
    SubjectVersions: {type: array, items: {$ref: "#/components/schemas/SubjectVersion"}}
    ContextIDs: {type: array, items: {$ref: "#/components/schemas/ContextID"}}
    History: {type: array, items: {$ref: "#/components/schemas/HistoryEntry"}}
    Changes: {type: array, items: {$ref: "#/components/schemas/Change"}}
    SchemaType: {type: string, enum: [AVRO, PROTOBUF, JSON]}
    Level: {type: string, enum: [NONE, BACKWARD, BACKWARD_TRANSITIVE, FORWARD, FORWARD_TRANSITIVE, FULL, FULL_TRANSITIVE]}
    Policy: {type: string, enum: [STRICT, LENIENT]}
    Verdict: {type: string, enum: [compatible, migration-required, incompatible]}
    Error:
      type: object
      additionalProperties: false
      required: [error_code, message]
      properties:
        error_code: {type: integer}
        message: {type: string}
    Schema:
      type: object
      properties:
        schema: {type: string, description: "The schema's text. Protobuf may also be a FileDescriptorProto in base64."}
        schemaType: {$ref: "#/components/schemas/SchemaType"}
        references: {type: array, items: {$ref: "#/components/schemas/Reference"}}
        metadata: {$ref: "#/components/schemas/Metadata"}
        ruleSet: {$ref: "#/components/schemas/RuleSet"}
    Registration:
      allOf:
        - $ref: "#/components/schemas/Schema"
        - type: object
          properties:
            id: {type: integer, description: "Only in IMPORT mode."}
            version: {type: integer, description: "Outside IMPORT mode it must be the next version."}
    Version:
      type: object
      description: Each endpoint leaves out the fields that its request already names.
      additionalProperties: false
      required: [guid, schemaType, schema]
      properties:
        subject: {type: string}
        version: {type: integer}
        id: {type: integer}
        guid: {type: string}
        schema: {type: string}
        schemaType: {$ref: "#/components/schemas/SchemaType"}
        references: {type: array, items: {$ref: "#/components/schemas/Reference"}}
        metadata: {$ref: "#/components/schemas/Metadata"}
        ruleSet: {$ref: "#/components/schemas/RuleSet"}
        ts: {type: integer, description: "Milliseconds since the epoch."}
        deleted: {type: boolean}
        maxId: {type: integer}
        aliases: {$ref: "#/components/schemas/Names"}
        actor: {type: string, description: "Only under /api/v1."}
        source: {type: string, description: "Only under /api/v1."}
    Reference:
      type: object
      additionalProperties: false
      required: [name, subject, version]
      properties:
        name: {type: string}
        subject: {type: string}
        version: {type: integer}
    Metadata:
      type: object
      additionalProperties: false
      properties:
        tags: {type: object, additionalProperties: {$ref: "#/components/schemas/Names"}}
        properties: {type: object, additionalProperties: {type: string}}
        sensitive: {$ref: "#/components/schemas/Names"}
    RuleSet:
      type: object
      additionalProperties: false
      properties:
        migrationRules: {type: array, items: {$ref: "#/components/schemas/Rule"}}
        domainRules: {type: array, items: {$ref: "#/components/schemas/Rule"}}
        encodingRules: {type: array, items: {$ref: "#/components/schemas/Rule"}}
        enableAt: {type: string}
    Rule:
      type: object
      additionalProperties: false
      properties:
        name: {type: string}
        doc: {type: string}
        kind: {type: string}
        mode: {type: string}
        type: {type: string}
        tags: {$ref: "#/components/schemas/Names"}
        params: {type: object, additionalProperties: {type: string}}
        expr: {type: string}
        onSuccess: {type: string}
        onFailure: {type: string}
        disabled: {type: boolean}
    SubjectVersion:
      type: object
      additionalProperties: false
      required: [subject, version]
      properties:
        subject: {type: string}
        version: {type: integer}
    ContextID:
      type: object
      additionalProperties: false
      required: [context, id]
      properties:
        context: {type: string}
        id: {type: integer}
    Compatibility:
      type: object
      additionalProperties: false
      required: [is_compatible]
      properties:
        is_compatible: {type: boolean}
        messages: {$ref: "#/components/schemas/Names"}
    Config:
      type: object
      description: The level is `compatibility` in a PUT and its reply, and `compatibilityLevel` elsewhere.
      additionalProperties: false
      properties:
        compatibility: {$ref: "#/components/schemas/Level"}
        compatibilityLevel: {$ref: "#/components/schemas/Level"}
        compatibilityPolicy: {$ref: "#/components/schemas/Policy"}
        compatibilityGroup: {type: string}
        alias: {type: string}
        aliasForDeks: {type: string}
        normalize: {type: boolean}
        validateFields: {type: boolean}
        validateNewSchemas: {type: boolean}
        validateRules: {type: boolean}
        defaultMetadata: {$ref: "#/components/schemas/Metadata"}
        overrideMetadata: {$ref: "#/components/schemas/Metadata"}
        defaultRuleSet: {$ref: "#/components/schemas/RuleSet"}
        overrideRuleSet: {$ref: "#/components/schemas/RuleSet"}
    Mode:
      type: object
      additionalProperties: false
      properties:
        mode: {type: string, description: "READWRITE, READONLY, READONLY_OVERRIDE or IMPORT, in any case."}
    ClusterID:
      type: object
      additionalProperties: false
      required: [scope]
      properties:
        scope: {type: object}
    ServerVersion:
      type: object
      additionalProperties: false
      required: [version, commitId]
      properties:
        version: {type: string}
        commitId: {type: string}
    Deployment:
      type: object
      additionalProperties: false
      required: [attributes]
      properties:
        attributes: {$ref: "#/components/schemas/Names"}
    DiffRequest:
      type: object
      required: [old, new]
      properties:
        old: {$ref: "#/components/schemas/Schema"}
        new: {$ref: "#/components/schemas/Schema"}
        compatibilityPolicy: {$ref: "#/components/schemas/Policy"}
    Report:
      type: object
      additionalProperties: false
      required: [verdict, changes]
      properties:
        verdict: {$ref: "#/components/schemas/Verdict"}
        changes: {$ref: "#/components/schemas/Changes"}
    Change:
      type: object
      additionalProperties: false
      required: [kind, path, verdict, message]
      properties:
        kind: {type: string}
        path: {type: string}
        verdict: {$ref: "#/components/schemas/Verdict"}
        reason: {type: string, enum: [witness, confluent-rule, unproved]}
        lossy: {type: boolean}
        old: {type: string}
        new: {type: string}
        line: {type: integer}
        message: {type: string}
        fix: {type: string}
        witness: {$ref: "#/components/schemas/Witness"}
        confluentError: {type: string, description: "The errorType under which Confluent refuses the change too."}
    Witness:
      type: object
      additionalProperties: false
      required: [bytes, value]
      properties:
        bytes: {type: string, description: "The payload under the old schema, in base64."}
        value: {nullable: true}
        readsAs: {nullable: true}
        error: {type: string}
    Batch:
      type: object
      description: Schemas are taken in order, so a reference to version -1 of an earlier item's subject means that item.
      required: [schemas]
      properties:
        schemas: {type: array, items: {$ref: "#/components/schemas/BatchItem"}}
    BatchItem:
      allOf:
        - $ref: "#/components/schemas/Schema"
        - type: object
          required: [subject]
          properties:
            subject: {type: string}
    BatchResult:
      type: object
      additionalProperties: false
      required: [accepted, results]
      properties:
        accepted: {type: boolean}
        results: {type: array, items: {$ref: "#/components/schemas/Result"}}
    Result:
      type: object
      additionalProperties: false
      required: [subject, outcome, verdict]
      properties:
        subject: {type: string}
        outcome: {type: string, enum: [new-subject, new-version, unchanged, refused, failed]}
        level: {$ref: "#/components/schemas/Level"}
        verdict: {$ref: "#/components/schemas/Verdict"}
        version: {type: integer}
        id: {type: integer}
        error: {type: string}
        line: {type: integer}
        column: {type: integer}
        comparisons: {type: array, items: {$ref: "#/components/schemas/Comparison"}}
        similarSubject: {type: string}
        dependents: {$ref: "#/components/schemas/Names"}
        warnings: {$ref: "#/components/schemas/Names"}
    Comparison:
      type: object
      description: Changes are listed for the latest version and for the newest few that break.
      additionalProperties: false
      required: [version, direction, enforced, verdict, changes]
      properties:
        version: {type: integer}
        direction: {type: string, enum: [backward, forward]}
        enforced: {type: boolean}
        verdict: {$ref: "#/components/schemas/Verdict"}
        changes: {$ref: "#/components/schemas/Changes"}
    HistoryEntry:
      type: object
      additionalProperties: false
      required: [version, id, time]
      properties:
        version: {type: integer}
        id: {type: integer}
        time: {type: string, format: date-time}
        actor: {type: string}
        deleted: {type: boolean}
        verdict: {$ref: "#/components/schemas/Verdict"}
    Feed:
      type: object
      additionalProperties: false
      required: [changes, next]
      properties:
        changes: {type: array, items: {$ref: "#/components/schemas/Event"}}
        next: {type: integer}
    Event:
      type: object
      additionalProperties: false
      required: [revision, time, actor, action, subject]
      properties:
        revision: {type: integer}
        time: {type: string, format: date-time}
        actor: {type: string}
        action: {type: string, enum: [register, force-register, import, delete, purge, set-config, delete-config, set-mode, delete-mode, delete-context, reserve-ids]}
        subject: {type: string}
        version: {type: integer}
        id: {type: integer}
        detail: {type: string}
    ExportLine:
      type: object
      description: Exactly one property is present.
      additionalProperties: false
      properties:
        header: {type: object, properties: {format: {type: integer}, revision: {type: integer}}}
        context: {type: object, properties: {name: {type: string}, maxId: {type: integer}, deleted: {type: boolean}}}
        version: {$ref: "#/components/schemas/Version"}
        purged: {type: object, properties: {context: {type: string}, id: {type: integer}, hash: {type: string}, basis: {type: string}}}
        setting: {type: object, properties: {subject: {type: string}, config: {$ref: "#/components/schemas/Config"}, mode: {type: string}}}
        end: {type: object, properties: {lines: {type: integer}}}
    ImportRequest:
      type: object
      required: [lines]
      properties:
        lines: {type: array, items: {$ref: "#/components/schemas/ExportLine"}}
        dryRun: {type: boolean}
    ImportResult:
      type: object
      additionalProperties: false
      required: [changed, unchanged]
      properties:
        changed: {type: integer}
        unchanged: {type: integer}
        conflicts: {$ref: "#/components/schemas/Names"}
