class_name Bat
extends Node2D
## Circles its prey, and squeaks.

const SPEED: float = 150.0

var prey: Node2D
var _angle: float = randf() * TAU

@onready var _voice: DalsegnoEmitter2D = $Voice


func _process(delta: float) -> void:
	_angle += 2.0 * delta
	position = position.move_toward(
		prey.position + Vector2.from_angle(_angle) * 60.0, SPEED * delta
	)
	if randf() < 0.5 * delta:
		_voice.play()
