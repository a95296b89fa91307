<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <!-- libadwaita finds the styles and the icons by these names. -->
  <gresource prefix="/dshc/Desktop">
    <file>style.css</file>
    <file>window.ui</file>
    <file>rail.ui</file>
    <file>composer.ui</file>
    <file alias="icons/scalable/apps/dshc.Desktop.svg">dshc.Desktop.svg</file>
  </gresource>
</gresources>
