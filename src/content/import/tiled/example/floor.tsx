<?xml version="1.0" encoding="UTF-8"?>
<tileset version="1.10" name="floor" tilewidth="32" tileheight="32" tilecount="64" columns="8">
 <image source="../graphics/tiles/default/floor.png" width="256" height="256"/>
</tileset>
