@tool
extends EditorPlugin
## Edits the project while the editor is open, and waits for the inspector's lists to follow.

const PROJECT = "res://audio/dalsegno.toml"


func _choices(node, property):
	var info = node.get_property_list().filter(func(it): return it.name == property)[0]
	node.free()
	return info.hint_string.split(",")


func _until_listed(sound):
	while sound not in _choices(DalsegnoEmitter3D.new(), "sound"):
		await get_tree().create_timer(0.1).timeout


func _ready():
	await _until_listed("wind")
	print("snapshots: ", _choices(DalsegnoArea2D.new(), "snapshot"))
	var text = FileAccess.get_file_as_string(PROJECT)
	FileAccess.open(PROJECT, FileAccess.WRITE).store_string(text + '[sounds."new/*.wav"]\n')
	DirAccess.make_dir_absolute("res://audio/new")
	for sound in ["first", "second"]:
		DirAccess.copy_absolute("res://audio/sfx/hit1.wav", "res://audio/new/%s.wav" % sound)
		await _until_listed(sound)
	print("the lists followed")
	get_tree().quit()
