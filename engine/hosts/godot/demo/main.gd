extends Node2D
## The game's whole side of the audio: it reports where the player is and how many bats are awake.

const BANK: DalsegnoBank = preload("res://audio/dalsegno.toml")
const BAT: PackedScene = preload("res://bat.tscn")
const SPEED: float = 260.0
const REACH: float = 90.0
const MOST_BATS: int = 6
const SIZE: Vector2 = Vector2(960, 540)

@onready var _player: Node2D = $Player
@onready var _sword: DalsegnoEmitter2D = $Player/Sword
@onready var _lantern: Node2D = $Player/Lantern
@onready var _bats: Node2D = $Bats
@onready var _subtitle: Label = $Subtitle


func _ready() -> void:
	Dalsegno.beat.connect(_on_beat)
	Dalsegno.subtitle.connect(_on_subtitle)
	Dalsegno.load_language(BANK, "en")
	await Dalsegno.play("welcome").finished
	_subtitle.text = ""


func _process(delta: float) -> void:
	var step: Vector2 = Input.get_vector("ui_left", "ui_right", "ui_up", "ui_down") * SPEED * delta
	_player.position = (_player.position + step).clamp(Vector2.ZERO, SIZE)
	Dalsegno.set_register("location", mini(floori(3.0 * _player.position.x / SIZE.x), 2))
	Dalsegno.set_register("numberofenemies", _bats.get_child_count())


func _unhandled_input(event: InputEvent) -> void:
	if event.is_action_pressed("ui_accept"):
		_strike()
	elif event.is_action_pressed("ui_focus_next"):
		_wake_bat()


func _wake_bat() -> void:
	if _bats.get_child_count() < MOST_BATS:
		var bat: Bat = BAT.instantiate()
		bat.position = Vector2(SIZE.x, randf() * SIZE.y)
		bat.prey = _player
		_bats.add_child(bat)


func _strike() -> void:
	_sword.play()
	for bat: Bat in _bats.get_children():
		if bat.position.distance_to(_player.position) < REACH:
			_bats.remove_child(bat)
			bat.queue_free()
			if _bats.get_child_count() == 0:
				Dalsegno.batch(_report_victory)
			return


## In a batch, so that the score sees both writes at once.
func _report_victory() -> void:
	Dalsegno.set_register("numberofenemies", 0)
	Dalsegno.set_register("kills", 1)


func _on_beat(event: DalsegnoEvent) -> void:
	_lantern.scale = Vector2.ONE * (1.8 if event.beat == 1 else 1.3)
	create_tween().tween_property(_lantern, "scale", Vector2.ONE, 0.25)


func _on_subtitle(event: DalsegnoEvent) -> void:
	_subtitle.text = "%s: %s" % [event.speaker, event.text]
