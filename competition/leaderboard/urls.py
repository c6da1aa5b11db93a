from django.urls import path

from competition.leaderboard import views
from competition.leaderboard.grades import views as grades

urlpatterns = [
    path("c/<slug:slug>/leaderboard/", views.leaderboard, name="leaderboard"),
    path("c/<slug:slug>/grades/", grades.grades, name="grades"),
    path("c/<slug:slug>/grades.csv", grades.file, name="grades_file"),
]
