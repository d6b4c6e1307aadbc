extends Label
## Pauses the tree. The audio follows by itself, apart from the bank's `ui` bus.


func _unhandled_input(event: InputEvent) -> void:
	if event.is_action_pressed("ui_cancel"):
		visible = not visible
		get_tree().paused = visible
		Dalsegno.play("click")
