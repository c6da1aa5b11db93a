from django.urls import path

from competition.leaderboard import views

urlpatterns = [
    path("c/<slug:slug>/leaderboard/", views.leaderboard, name="leaderboard"),
]
