extends "res://tests/checks.gd"
## Plays the demo by its keys, and keeps both Godot's master bus and the engine's recording.

var capture = AudioEffectCapture.new()
var events = []


func _init():
	process_mode = Node.PROCESS_MODE_ALWAYS
	capture.buffer_length = 120.0
	AudioServer.add_bus_effect(0, capture)
	Dalsegno.record()
	# Godot crashes at its end if a singleton still holds a lambda.
	Dalsegno.bar.connect(func(event): check(event.beat == 1, "a bar begins on its first beat"))
	for kind in ["beat", "subtitle", "starved", "failed"]:
		Dalsegno.connect(kind, _on_event)


func _on_event(event):
	events.append(event)
	check(event.frame <= Dalsegno.get_clock().heard, "a signal waits until it is heard")


func _ready():
	await _play()
	var folder = OS.get_environment("RESULTS")
	var frames = capture.get_buffer(capture.get_frames_available())
	FileAccess.open(folder + "/heard.f32", FileAccess.WRITE).store_buffer(frames.to_byte_array())
	FileAccess.open(folder + "/played.timeline", FileAccess.WRITE).store_string(
		Dalsegno.stop_recording()
	)
	get_tree().current_scene.free()
	Dalsegno.stop("main")
	for test in ["nodes", "calls"]:
		var node = load("res://tests/%s.gd" % test).new()
		add_child(node)
		await node.run()
		failures += node.failures
	print("%d checks failed" % failures)
	get_tree().quit(failures)


func _press(action):
	var event = InputEventAction.new()
	event.action = action
	event.pressed = true
	Input.parse_input_event(event)
	await hear(0.05)


func _of(kind):
	return events.filter(func(event): return event.kind == kind)


func _play():
	await until(func(): return not _of("subtitle").is_empty(), "the guide speaks")
	var main = get_tree().current_scene
	check(main.get_node("Subtitle").text.begins_with("Guide: Walk east"), "the subtitle is shown")
	await _press("ui_focus_next")
	await _press("ui_focus_next")
	await until(func(): return Dalsegno.get_register("numberofenemies") == 2, "two bats wake")

	await _press("ui_cancel")
	await until(func(): return Dalsegno.get_song().paused, "the tree's pause holds the music")
	check(not Dalsegno.is_paused("ui") and Dalsegno.is_paused("wind"), "only `ui` plays on")
	check(await level("music") == Vector2.ZERO, "paused music is silent")
	await _press("ui_cancel")
	await until(func(): return not Dalsegno.get_song().paused, "the music goes on")

	Input.action_press("ui_right")
	await until(func(): return main.get_node("Player").position.x > 800, "the cave is reached")
	Input.action_release("ui_right")
	await until(func(): return Dalsegno.get_song().sequence == "cave", "the cave's music plays")
	if OS.has_environment("PICTURE"):
		get_viewport().get_texture().get_image().save_png(OS.get_environment("PICTURE"))
	for strike in 200:
		if Dalsegno.get_register("numberofenemies") > 0:
			await _press("ui_accept")
	check(Dalsegno.get_meter("cave").peak.x > 0.001, "the sword rings in the cave")
	await until(func(): return main.get_node("Subtitle").text == "", "the line has finished")
	check(_of("beat").slice(0, 5).map(func(it): return it.beat) == [1, 2, 3, 4, 1], "beats count")
	check(_of("starved").is_empty() and _of("failed").is_empty(), "nothing went wrong")
