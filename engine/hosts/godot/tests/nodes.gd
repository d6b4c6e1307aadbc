extends "res://tests/checks.gd"
## The nodes, by what is heard.


func run():
	Dalsegno.load_samples("tone", tone(1000), 48000, 1, {like = "bat", loop = true})
	await _in_2d()
	await _in_3d()
	await _pausing()
	await _coming_and_going()


func _added(node, position):
	node.position = position
	add_child(node)
	return node


func _in_2d():
	var listener = _added(DalsegnoListener2D.new(), Vector2(1000, 1000))
	var emitter = _added(DalsegnoEmitter2D.new(), Vector2(1300, 1000))
	var sound = emitter.play("tone")
	var right = await level("sfx")
	check(right.y > 1.5 * right.x and right.x > 0, "right of the listener is partly right")
	emitter.position.x = 1000
	var near = await level("sfx")
	check(is_equal_approx(near.x, near.y) and near.length() > 2 * right.length(), "near is louder")
	emitter.free()
	await sound.finished
	listener.free()


func _in_3d():
	var listener = _added(DalsegnoListener3D.new(), Vector3.ZERO)
	var emitter = _added(DalsegnoEmitter3D.new(), Vector3(4, 0, 0))
	emitter.sound = "tone"
	var sound = emitter.play()
	var open = await level("sfx")
	check(open.y > 10 * open.x, "+x is right")
	listener.rotate_y(PI)
	var turned = await level("sfx")
	check(turned.x > 10 * turned.y, "it is left for a listener who has turned round")
	emitter.occlusion = 1.0
	check((await level("sfx")).x < 0.3 * turned.x, "a wall muffles it")
	emitter.occlusion = 0.0

	emitter.process_mode = Node.PROCESS_MODE_DISABLED
	check(await level("sfx") == Vector2.ZERO and sound.get_state() == "paused", "it pauses")
	emitter.process_mode = Node.PROCESS_MODE_INHERIT
	check((await level("sfx")).x > 0.9 * turned.x, "it goes on")

	var save = Dalsegno.save()
	emitter.position.x = -4
	Dalsegno.restore(save)
	var restored = await level("sfx")
	check(restored.y > 10 * restored.x, "after a restore it is where its node is")

	await _areas(listener, emitter)
	emitter.stop(0.05)
	await sound.finished
	check(not emitter.is_playing(), "it has stopped")


func _areas(listener, emitter):
	var area = DalsegnoArea3D.new()
	area.room = "cave"
	area.snapshot = "underground"
	area.snapshot_fade = 0.0
	area.add_child(CollisionShape3D.new())
	area.get_child(0).shape = SphereShape3D.new()
	Dalsegno.load_samples("air", tone(300), 48000, 1, {bus = "ambience", loop = true})
	Dalsegno.play("air")
	var outside = await level("ambience")
	var dry = await level("cave")
	_added(area, emitter.position)
	check((await level("cave")).length() > 10 * dry.length(), "an emitter feeds its room")
	listener.position = area.position
	check((await level("ambience")).x < 0.5 * outside.x, "a listener brings the snapshot")
	area.free()
	check((await level("ambience")).x > 0.95 * outside.x, "it goes with the area")
	Dalsegno.stop("air")


func _pausing():
	ProjectSettings.set_setting("dalsegno/pause/snapshot", "underground")
	var emitter = _added(DalsegnoEmitter3D.new(), Vector3.ZERO)
	emitter.process_mode = Node.PROCESS_MODE_PAUSABLE
	var air = emitter.play("air")
	var held = emitter.play("tone")
	held.pause()
	var before = await level("ambience")
	get_tree().paused = true
	await hear(0.1)
	var save = Dalsegno.save()
	get_tree().paused = false
	await hear(0.1)
	check(held.get_state() == "paused", "what the game has paused outlasts the tree's pause")

	var handle = air.get_handle()
	emitter.stop()
	await air.finished
	Dalsegno.restore(save)
	Dalsegno.get_sound(handle).finished.connect(check.bind(false, "it has not finished"))
	await hear(0.3)
	check((await level("ambience")).x > 0.95 * before.x, "a save brings back no pause menu")
	air = Dalsegno.get_sound(handle)
	air.finished.disconnect(air.finished.get_connections()[0].callable)
	emitter.free()
	await hear(0.1)


func _coming_and_going():
	var listener = _added(DalsegnoListener3D.new(), Vector3.ZERO)
	listener.measure_from = _added(Node3D.new(), Vector3.ZERO)
	listener.measure_from.free()
	var emitters = [-4, 4].map(_renamed_emitter)
	var both = await level("sfx")
	check(both.x > 0.02 and both.y > 0.02, "nodes that once had one path are two emitters")
	emitters[0].free()
	emitters[1].reparent(listener)
	var moved = await level("sfx")
	check(moved.y > 0.02 and moved.x < 0.1 * moved.y, "autoplay outlasts a change of parent")
	listener.free()

	var script = GDScript.new()
	script.source_code = "extends DalsegnoPlayer\nfunc _ready() -> void: pass"
	script.reload()
	var player = DalsegnoPlayer.new()
	player.set_script(script)
	player.stop_on_exit = true
	player.exit_fade = 0.0
	add_child(player)
	await until(func(): return not Dalsegno.get_song().is_empty(), "a script keeps a player whole")
	player.free()
	await until(func(): return Dalsegno.get_song().is_empty(), "it stops on exit")


func _renamed_emitter(x):
	var emitter = DalsegnoEmitter3D.new()
	emitter.name = "Bat"
	emitter.sound = "tone"
	emitter.autoplay = true
	_added(emitter, Vector3(x, 0, 0)).play("hit", {gain = -90})
	emitter.name = "Bat%d" % x
	return emitter
