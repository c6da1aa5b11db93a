from django.urls import path

from competition.refits import views

urlpatterns = [
    path("c/<slug:slug>/refits/", views.refits, name="refits"),
    path("c/<slug:slug>/refits/<int:pk>/file", views.refit_file, name="refit_file"),
    path("c/<slug:slug>/refits/<int:pk>/choose/", views.choose, name="choose_refit"),
]
