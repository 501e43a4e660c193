<?xml version="1.0" encoding="UTF-8"?>
<!-- Discovery on this machine alone, as ROS_AUTOMATIC_DISCOVERY_RANGE=LOCALHOST gives it, but with no shared memory.
     transport.py says why. -->
<profiles xmlns="http://www.eprosima.com">
  <transport_descriptors>
    <transport_descriptor>
      <transport_id>auv_udp</transport_id>
      <type>UDPv4</type>
      <!-- How many ROS processes on this machine can find each other. ROS uses the same number. -->
      <maxInitialPeersRange>32</maxInitialPeersRange>
      <receiveBufferSize>4194304</receiveBufferSize>
    </transport_descriptor>
  </transport_descriptors>
  <participant profile_name="auv_loopback" is_default_profile="true">
    <rtps>
      <useBuiltinTransports>false</useBuiltinTransports>
      <userTransports>
        <transport_id>auv_udp</transport_id>
      </userTransports>
      <builtin>
        <!-- With a unicast locator given, Fast DDS listens on no multicast address. -->
        <metatrafficUnicastLocatorList>
          <locator><udpv4/></locator>
        </metatrafficUnicastLocatorList>
        <initialPeersList>
          <locator><udpv4><address>127.0.0.1</address></udpv4></locator>
        </initialPeersList>
      </builtin>
    </rtps>
  </participant>
</profiles>
