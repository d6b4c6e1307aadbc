extends "res://tests/checks.gd"
## The nodes, by what is heard.


func run():
	Dalsegno.load_samples("tone", tone(1000), 48000, 1, {like = "bat", loop = true})
	await _in_2d()
	await _in_3d()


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
