from django.urls import path

from competition.definition import views

urlpatterns = [
    path("", views.home, name="home"),
    path("courses/<slug:slug>/", views.course, name="course"),
    path("c/<slug:slug>/", views.overview, name="overview"),
    path("c/<slug:slug>/as-student/", views.preview_as_student, name="preview_as_student"),
]
