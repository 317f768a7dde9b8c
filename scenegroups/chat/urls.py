from django.urls import path

from scenegroups.chat import views

urlpatterns = [
    path("chat", views.new_conversation, name="chat"),
    path("chat/<uuid:pk>", views.conversation_page, name="conversation"),
    path("chat/<uuid:pk>/<slug:action>", views.conversation_page, name="conversation"),
]
