from django.urls import path

from competition.courses.views import joining

urlpatterns = [path("sign-in/<slug:key>/", joining.sign_in_link, name="sign_in_link")]
