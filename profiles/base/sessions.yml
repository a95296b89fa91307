# What shapes a session, and the commands that look after sessions.
- insert:
    - {id: setups, name: setups, settings: harness-setups.json}
    - {id: instructions, name: instructions}
    - {id: transcript, name: transcript}
    - {id: view, name: view, for: [run, front-end, pair]}
    - {id: session-care, name: session-care, for: [session, front-end]}
    - {id: doctor, name: doctor, for: [doctor, front-end]}
