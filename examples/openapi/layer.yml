- insert:
    - id: tracker
      name: connector-openapi
      config:
        file: tracker.yml
        base_url: https://tracker.example.invalid
        token_ref: TRACKER_TOKEN
        operations:
          listIssues: {risk: read, resources: ["tracker:project:{project}"]}
          createIssue: {risk: write, resources: ["tracker:project:{project}"]}
