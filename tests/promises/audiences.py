"""Who may use each route. A route with no entry here fails the access test."""

AUDIENCES = {
    "anyone": """
        /healthz /vega.js /accounts/login/ /accounts/logout/ /join /join/
        /api/v1/docs /api/v1/openapi.json
    """,
    "whoever holds its key": """
        /join/<code> /join/<code>/ /sign-in/<key>/ /seat/<key>/ /invitation/<key>/
    """,
    "nobody": "/api/v1/",
    "anyone signed in": """
        / /account/ /account/tokens/ /api/v1/me /api/v1/courses/join
    """,
    "its owner": "/account/tokens/<pk>/revoke/",
    "those who may create courses": "/new-course/ /status/ /api/v1/courses",
    "the course": "/courses/<slug>/ /courses/<slug>/alias/",
    "the class, once it is announced": """
        /c/<slug>/ /api/v1/competitions/<slug>
        /c/<slug>/grading/ /api/v1/competitions/<slug>/grading
    """,
    "the class, once it has started": """
        /c/<slug>/files/<name> /c/<slug>/submit/ /c/<slug>/leaderboard/ /c/<slug>/own-splits/
        /c/<slug>/refits/ /c/<slug>/leaderboard/?board=splits
        /c/<slug>/discussion/ /c/<slug>/hand-ins/ /api/v1/competitions/<slug>/hand-in
        /c/<slug>/starters/ /c/<slug>/starters/python.ipynb /c/<slug>/starters/r.qmd
        /api/v1/competitions/<slug>/columns
        /api/v1/competitions/<slug>/files/<name>
        /api/v1/competitions/<slug>/submissions /api/v1/competitions/<slug>/refits
        /api/v1/competitions/<slug>/leaderboard
    """,
    "the class, once it is revealed": """
        /c/<slug>/debrief/ /c/<slug>/debrief/slide/ /c/<slug>/debrief/numbers.csv
        /c/<slug>/debrief/offline.html /api/v1/competitions/<slug>/debrief
        /c/<slug>/leaderboard/?board=final /c/<slug>/files/solution.csv
        /api/v1/competitions/<slug>/leaderboard?board=final
        /api/v1/competitions/<slug>/files/solution.csv
    """,
    "students": "/c/<slug>/team/ /c/<slug>/team/join/<code>/",
    "the team and organizers": """
        /c/<slug>/submissions/<pk>/file /api/v1/submissions/<id> /api/v1/refits/<id>
        /c/<slug>/refits/<pk>/file
        /c/<slug>/hand-ins/<pk>/file /api/v1/competitions/<slug>/hand-ins/<id>
    """,
    "the team": """
        /c/<slug>/submissions/<pk>/select/ /c/<slug>/refits/<pk>/choose/
        /api/v1/submissions/<id>/select /api/v1/submissions/<id>/unselect
    """,
    "organizers": """
        /courses/<slug>/code/ /courses/<slug>/invite/ /courses/<slug>/joining/
        /courses/<slug>/settings/ /courses/<slug>/people/ /courses/<slug>/people/invitation/
        /courses/<slug>/people/<pk>/ /courses/<slug>/people/<pk>/link/
        /courses/<slug>/roster/ /courses/<slug>/roster/upload/ /courses/<slug>/roster/links.csv
        /courses/<slug>/export/ /courses/<slug>/erase/<pk>/
        /courses/<slug>/roster/remove/ /courses/<slug>/roster/owners/
        /courses/<slug>/roster/<pk>/remove/

        /c/<slug>/as-student/ /c/<slug>/manage/ /c/<slug>/manage/audit/ /c/<slug>/manage/clone/
        /c/<slug>/manage/outcomes/ /api/v1/competitions/<slug>/outcomes
        /c/<slug>/manage/delete/ /c/<slug>/manage/extension/ /c/<slug>/manage/rescore/
        /courses/<slug>/new/ /courses/<slug>/new/<pk>/ /c/<slug>/manage/edit/
        /c/<slug>/manage/preview/ /c/<slug>/manage/competition.toml
        /c/<slug>/manage/state/ /c/<slug>/manage/submissions/ /c/<slug>/manage/submissions/<pk>/

        /c/<slug>/manage/attachments/ /api/v1/competitions/<slug>/attachments
        /api/v1/competitions/<slug>/attachments/<name>
        /api/v1/competitions/<slug>/attachments/<name>/accept
        /c/<slug>/hand-ins.zip /api/v1/competitions/<slug>/hand-ins.zip
        /api/v1/competitions/<slug>/hand-ins

        /c/<slug>/manage/benchmarks/ /api/v1/submissions/<id>/benchmark
        /api/v1/competitions/<slug>/benchmarks /api/v1/competitions/<slug>/benchmarks/<id>

        /c/<slug>/manage/refits/ /c/<slug>/manage/refits/<pk>/
        /c/<slug>/projector/ /c/<slug>/discussion/moderate/
        /c/<slug>/grades/ /c/<slug>/grades.csv /api/v1/competitions/<slug>/grades.csv
        /c/<slug>/grades/adjust/ /c/<slug>/grades/release/ /api/v1/competitions/<slug>/grades
        /api/v1/competitions/<slug>/grades/rules /api/v1/competitions/<slug>/grades/trial
        /api/v1/competitions/<slug>/grades/adjustments /api/v1/competitions/<slug>/grades/release
        /c/<slug>/grades/export/ /api/v1/competitions/<slug>/gradebook
        /api/v1/competitions/<slug>/gradebook/preview
        /courses/<slug>/grades/ /courses/<slug>/grades.csv /courses/<slug>/grades/export/
        /api/v1/courses/<slug>/grades /api/v1/courses/<slug>/grades.csv
        /api/v1/courses/<slug>/gradebook /api/v1/courses/<slug>/gradebook/preview

        /api/v1/competitions /api/v1/competitions/<slug>/competition.toml
        /api/v1/competitions/<slug>/open
        /api/v1/competitions/<slug>/close /api/v1/competitions/<slug>/reopen
        /api/v1/competitions/<slug>/reveal /api/v1/competitions/<slug>/rescore
    """,
}
AUDIENCE_OF = {route: who for who, listed in AUDIENCES.items() for route in listed.split()}


def admitted(audience, state):
    """The roles that are let in."""
    students = {"classmate", "teammate"} if state != "draft" else set()
    signed_in = {"other student", "other organizer", "classmate", "teammate", "organizer"}
    return {
        "anyone": signed_in | {"anonymous"},
        "whoever holds its key": set(),  # the test sends a wrong one
        "nobody": set(),
        "anyone signed in": signed_in,
        "its owner": {"teammate"},
        "those who may create courses": {"organizer", "other organizer"},
        "the course": {"classmate", "teammate", "organizer"},
        "the class, once it is announced": students | {"organizer"},
        "the class, once it has started": (students if state != "scheduled" else set())
        | {"organizer"},
        "the class, once it is revealed": (students if state == "revealed" else set())
        | {"organizer"},
        "students": students,
        "the team and organizers": students - {"classmate"} | {"organizer"},
        "the team": students - {"classmate"},
        "organizers": {"organizer"},
    }[audience]
