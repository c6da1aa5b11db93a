from django.urls import path

from competition.leaderboard import views
from competition.leaderboard.gradebooks import views as gradebooks
from competition.leaderboard.grades import views as grades

urlpatterns = [
    path("c/<slug:slug>/leaderboard/", views.leaderboard, name="leaderboard"),
    path("c/<slug:slug>/grades/", grades.grades, name="grades"),
    path("c/<slug:slug>/grades/adjust/", grades.adjust, name="adjust_grade"),
    path("c/<slug:slug>/grades/release/", grades.release, name="release_grades"),
    path("c/<slug:slug>/grading/", grades.grading, name="grading"),
    path("c/<slug:slug>/grades.csv", gradebooks.file, name="grades_file"),
    path("c/<slug:slug>/grades/export/", gradebooks.export, name="export_grades"),
    path("courses/<slug:slug>/grades/", gradebooks.course_grades, name="course_grades"),
    path("courses/<slug:slug>/grades.csv", gradebooks.course_file, name="course_grades_file"),
    path(
        "courses/<slug:slug>/grades/export/", gradebooks.course_export, name="export_course_grades"
    ),
]
