from django.urls import path

from competition.debrief import discussion, projector, views

urlpatterns = [
    path("c/<slug:slug>/debrief/", views.debrief, name="debrief"),
    path("c/<slug:slug>/debrief/slide/", views.slide, name="debrief_slide"),
    path("c/<slug:slug>/debrief/numbers.csv", views.numbers, name="debrief_numbers"),
    path("c/<slug:slug>/debrief/offline.html", views.offline, name="debrief_offline"),
    path("c/<slug:slug>/own-splits/", views.own_splits_chart, name="own_splits_chart"),
    path("c/<slug:slug>/projector/", projector.projector, name="projector"),
    path("c/<slug:slug>/discussion/", discussion.discussion, name="discussion"),
    path("c/<slug:slug>/discussion/moderate/", discussion.moderate, name="moderate"),
]
