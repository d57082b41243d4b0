<?xml version="1.0" encoding="UTF-8"?>
<tileset version="1.10" name="wall_face" tilewidth="32" tileheight="32" tilecount="8" columns="8">
 <image source="../graphics/tiles/default/face.png" width="256" height="32"/>
</tileset>
